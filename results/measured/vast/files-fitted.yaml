# Fitted to 180 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    read: 3.26 GB/s
    write: 606 MB/s
    latency: 1.07 ms
    stream_rate: 1.48 GB/s
    iops: 7400 op/s
  client:
    rate: 1.27 GB/s
    overhead: 1.38 us
  link:
    efficiency: 0.5473
calibration:
  error:
    io: 0.483
  measured:
    io:
      reads:
        bytes: [2880 B, 33554432 B]
        nodes: [1, 2]
        ranks_per_node: [1, 16]
      writes:
        bytes: [2880 B, 33554432 B]
        nodes: [1, 2]
        ranks_per_node: [1, 16]
sources:
  storage.target.read: measured, fitted to files-small.csv; ± 6.3%
  storage.target.write: measured, fitted to files-small.csv; ± 4.9%
  storage.target.latency: measured, fitted to files-small.csv; ± 2.7%
  storage.client.rate: measured, fitted to files-small.csv; ± 3.0%
  storage.target.stream_rate: measured, fitted to files-small.csv; ± 8.5%
  storage.link.efficiency: measured, fitted to files-small.csv; ± 8.0%
  storage.target.iops: measured, fitted to files-small.csv; ± 7.1%
  storage.client.overhead: measured, fitted to files-small.csv; ± 10.2%
fitted_rows: 0078c5cf 00cdcde4 023b1737 05539b4d 055690f5 05a7375d 08b80002 09a00e6e 10546e05 14f90af2 162a16fc 192119ef 19ba6a04 1a638a8b 1ec89a4d 20ccbac9 20f7f96b 211670f4 236ee8f3 2581148e 25f4d17d 27f4faf7 2c2335ca 2d5ce034 2ed6a72d 3031c916 308e333f 312f500a 31414afe 3238c28a 32f919bc 331e5e70 357c4e7b 35b05ec5 3b3992c6 3c164d24 3c836539 3ce24c60 3dd9cd6b 3e2ae673 3fe88af5 447a63e4 449b4395 481bfce1 4879b70b 48931aeb 4a7945b5 4b57b793 4c003f14 4c371347 4f278fdf 4f5800d7 51e3a316 556341de 55becc34 55f065ae 59b1522e 5d70aba0 5e3bc698 605c9283 607dda45 609a0131 61b11010 61d6cdfd 64dd9504 650223dc 6513af1d 65342520 65818813 65acf310 65caf1b9 6690a8ee 66ab1d2b 67fa2984 6823d078 692422dd 6a6e454e 6bf8d4fa 6fa0c2aa 706bbdd1 70e57361 713f8b8a 71a05831 71e50c88 7267c89f 72dade91 73fbbb93 76e5d65f 77d647a4 78be178f 7c369d20 7fe15b07 83ef7ca4 8426f87e 84f07f3e 859b6d0c 85e2f539 89686ca7 8c86c8d2 921ad010 924e73fe 95fd0230 97e5006c 98603171 993f22ba 9f473ddb 9f73c740 a06307bb a09f99df a4af90b2 a4ec0a8e a56857fa a59b04ac a5f175e5 a6b5922f a8a5f8f7 ab57a170 ae52aaf2 b1f32da5 b27575c5 b2f10913 b38464bd b398135c b49e1772 b54d39d5 b573e140 b5cb89e4 bc10268b bc8f0507 bd8e7210 bf5f4e40 bfa143b6 c30f07dd c53f1d5f c6fbf504 c84e2852 ca7c4429 cb0c51f0 ccb73fd8 cd240adc cf2ac1da cfe4810c d327039b d39b443e d48f4113 d49f77cd d70d1893 d98e7446 db5df89b dbf4e624 dcd649ea ddfd1a94 df06de17 df55c1ec e0b6ac45 e11f7d6d e14c30fb e241c81d e2d1f57b e2ea82f0 e65363cb e76f5de7 e9da317d ec3e6c4f eed9bb20 ef422dbf ef59780d ef5f014e f08ea8b8 f1f45627 f41f5fae f5abb534 f73f6365 f77da5aa fad119b0 fd68654c fd752257 fd824f5e fe0cd447 ff05a40f

// Transforms a cube of 128^3 points in place, forward and backward, ten times.
#include <fftw3-mpi.h>

int main(int count, char** arguments) {
  const ptrdiff_t side = 128;
  MPI_Init(&count, &arguments);
  fftw_mpi_init();
  ptrdiff_t planes = 0;
  ptrdiff_t first_plane = 0;
  const ptrdiff_t points = fftw_mpi_local_size_3d(side, side, side, MPI_COMM_WORLD, &planes, &first_plane);
  fftw_complex* cube = fftw_alloc_complex(points);
  for (ptrdiff_t at = 0; at < points; ++at) cube[at][0] = cube[at][1] = 0;
  fftw_plan forward =
      fftw_mpi_plan_dft_3d(side, side, side, cube, cube, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_plan backward =
      fftw_mpi_plan_dft_3d(side, side, side, cube, cube, MPI_COMM_WORLD, FFTW_BACKWARD, FFTW_ESTIMATE);
  for (int round = 0; round < 10; ++round) {
    fftw_execute(forward);
    fftw_execute(backward);
  }
  return MPI_Finalize();
}

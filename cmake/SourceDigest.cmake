# Writes OUTPUT, a source file that holds a digest of everything under FOLDER that decides a prediction.
file(GLOB_RECURSE files RELATIVE ${FOLDER} ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
list(FILTER files EXCLUDE REGEX "^(report|cli)/")
foreach(path ${files})
  file(SHA256 ${FOLDER}/${path} one)
  string(APPEND all ${one})
endforeach()
string(SHA256 digest "${all}")
string(SUBSTRING ${digest} 0 12 digest)
file(WRITE ${OUTPUT} "#include \"core/version.hpp\"
std::string_view forerun::core::build_version() { return \"${VERSION}+${digest}\"; }
")

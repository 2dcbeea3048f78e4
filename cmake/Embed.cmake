# Writes OUTPUT, a source file in which the function forerun::report::assets::NAME returns the bytes of INPUT.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(SIZE ${INPUT} size)
file(WRITE ${OUTPUT} "#include \"report/assets.hpp\"
std::string_view forerun::report::assets::${NAME}() { return {\"${bytes}\", ${size}}; }
")

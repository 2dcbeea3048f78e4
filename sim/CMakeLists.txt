file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cpp)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.hpp)
add_custom_command(OUTPUT version.cpp DEPENDS ${sources} ${headers} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=version.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/SourceDigest.cmake)

function(embed name file)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${name}.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  set_source_files_properties(${name}.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3 or 4, for reports" REQUIRED)
embed(chart_library ${CHART_JS})
embed(page_script ${CMAKE_CURRENT_SOURCE_DIR}/report/assets/page.js)
embed(page_style ${CMAKE_CURRENT_SOURCE_DIR}/report/assets/page.css)

# protozero has only headers, and no package file. A program that links the installed library does not need it.
find_path(PROTOZERO_HEADERS protozero/pbf_reader.hpp DOC "The folder above protozero/, for Chakra traces" REQUIRED)

set(public_libraries Boost::headers fmt::fmt)
set(private_libraries
  PkgConfig::SimGrid PkgConfig::OTF2 PkgConfig::muparser PkgConfig::yaml-cpp PkgConfig::xxhash PkgConfig::zstd
  Eigen3::Eigen CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml simdjson::simdjson tsl::robin_map ZLIB::ZLIB
  SQLite::SQLite3)
set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)

# Each folder is compiled as one translation unit, so the names in its anonymous namespaces must differ.
option(FORERUN_UNITY "Compile each folder of sim/ as one file" ON)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder)
  string(REPLACE / _ group ${folder})
  # Every message passes through these folders, and the compiler can only inline within one file.
  if(group MATCHES "^(fabric|fabric_solver|model_mpi)$")
    set(group event_loop)
  endif()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
# Each family of steps declares keys such as `bytes` for itself.
file(GLOB step_families workload/synthetic/*_step.cpp workload/synthetic/*_steps.cpp)
set_source_files_properties(${step_families} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(add_objects name optimisation)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${FORERUN_UNITY} UNITY_BUILD_MODE GROUP)
  target_include_directories(${name} PRIVATE .)
  target_include_directories(${name} SYSTEM PRIVATE ${PROTOZERO_HEADERS})
  target_link_libraries(${name} PRIVATE ${public_libraries} ${private_libraries})
  target_precompile_headers(${name} PRIVATE ${COMMON_HEADERS})
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:${optimisation}>)
  # These two warn of the joining of files, not of the code. The linter checks each file alone.
  target_compile_options(${name} PRIVATE "$<$<BOOL:${FORERUN_UNITY}>:-Wno-shadow;-Wno-subobject-linkage>")
  # In a precompiled header without optimisation, fmt's pragmas leave __OPTIMIZE__ defined, which breaks Eigen.
  target_compile_options(${name} PRIVATE "$<$<NOT:$<CONFIG:Release>>:-DFMT_GCC_PRAGMA(text)=>")
  if(FORERUN_SANITIZE)
    target_compile_options(${name} PRIVATE ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  endif()
endfunction()

# Code outside the event loop and the trace readers is optimised less, because that compiles faster.
set(outside_loop "/sim/(analysis|cli|fit|platform|report|scale|study)/")
set(outer_sources ${sources})
list(FILTER outer_sources INCLUDE REGEX ${outside_loop})
list(FILTER sources EXCLUDE REGEX ${outside_loop})
add_objects(forerun_inner -O2 ${sources})
add_objects(forerun_outer -O1 ${outer_sources})
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS FORERUN_VERSION="${PROJECT_VERSION}")

add_library(forerun_lib STATIC $<TARGET_OBJECTS:forerun_inner> $<TARGET_OBJECTS:forerun_outer>
            version.cpp chart_library.cpp page_script.cpp page_style.cpp)
set_target_properties(forerun_lib PROPERTIES OUTPUT_NAME forerun)
target_include_directories(forerun_lib PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/.>)
target_compile_features(forerun_lib INTERFACE cxx_std_20)
target_link_libraries(forerun_lib PUBLIC ${public_libraries} PRIVATE ${private_libraries})
if(FORERUN_SANITIZE)
  target_link_options(forerun_lib INTERFACE ${sanitizers})
endif()

add_executable(forerun cli/main.cpp)
target_link_libraries(forerun PRIVATE forerun_lib)
add_dependencies(forerun recorder benchmarks)

# The program writes these from its own definitions.
function(generated kind path)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_custom_command(TARGET forerun POST_BUILD COMMAND forerun generate ${kind} > ${PROJECT_BINARY_DIR}/${path} VERBATIM)
  install(FILES ${PROJECT_BINARY_DIR}/${path} DESTINATION ${folder})
endfunction()
generated(man share/man/man1/forerun.1)
generated(bash share/bash-completion/completions/forerun)
foreach(document platform workload study)
  generated(${document}-schema share/forerun/schemas/${document}.json)
endforeach()

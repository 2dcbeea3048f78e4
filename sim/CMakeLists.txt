file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cpp)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.hpp)
add_custom_command(OUTPUT version.cpp DEPENDS ${sources} ${headers} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=version.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/SourceDigest.cmake)

function(embed name file)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${file} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${name}.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  set_source_files_properties(${name}.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3 or 4, for reports" REQUIRED)
embed(chart_library ${CHART_JS})
embed(page_script ${CMAKE_CURRENT_SOURCE_DIR}/report/assets/page.js)
embed(page_style ${CMAKE_CURRENT_SOURCE_DIR}/report/assets/page.css)

add_library(forerun_lib STATIC ${sources} version.cpp chart_library.cpp page_script.cpp page_style.cpp)
set_target_properties(forerun_lib PROPERTIES OUTPUT_NAME forerun)
target_include_directories(forerun_lib PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/.>)
target_compile_features(forerun_lib INTERFACE cxx_std_20)
target_link_libraries(forerun_lib
  PUBLIC Boost::headers fmt::fmt
  PRIVATE PkgConfig::SimGrid PkgConfig::OTF2 PkgConfig::muparser PkgConfig::yaml-cpp PkgConfig::xxhash PkgConfig::zstd
          Eigen3::Eigen CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml simdjson::simdjson tsl::robin_map ZLIB::ZLIB)

# Not the recorder, which is loaded into other programs.
if(FORERUN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  target_compile_options(forerun_lib PRIVATE ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  target_link_options(forerun_lib INTERFACE ${sanitizers})
endif()

# Two cores have to build this. The standard headers are read once, and what is outside the event loop is optimised less.
target_precompile_headers(forerun_lib PRIVATE ${COMMON_HEADERS})
list(FILTER sources INCLUDE REGEX "/sim/(cli|fit|platform|report|study|scale|analysis)/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  set_source_files_properties(${sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON) # which serve one level only
endif()
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS FORERUN_VERSION="${PROJECT_VERSION}")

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

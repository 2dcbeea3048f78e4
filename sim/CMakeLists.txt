file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cpp)

add_library(forerun_lib STATIC ${sources})
set_target_properties(forerun_lib PROPERTIES OUTPUT_NAME forerun)
target_include_directories(forerun_lib PUBLIC .)
target_link_libraries(forerun_lib
  PUBLIC Boost::headers fmt::fmt
  PRIVATE PkgConfig::SimGrid PkgConfig::OTF2 PkgConfig::muparser PkgConfig::yaml-cpp
          CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml tsl::robin_map)
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS FORERUN_VERSION="${PROJECT_VERSION}")

add_executable(forerun cli/main.cpp)
target_link_libraries(forerun PRIVATE forerun_lib)

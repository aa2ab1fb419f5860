cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON) # for __int128
# Variables that are set here hold for this folder alone, so a project that includes Weft keeps its own.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()
set(CMAKE_UNITY_BUILD OFF)
if(CMAKE_CXX_VISIBILITY_PRESET) # the library's exports are chosen when it is linked
  set(CMAKE_CXX_VISIBILITY_PRESET default)
endif()
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

option(WEFT_INSTALL "Build the program too, and install it and the library" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_TESTS "Build the unit tests" OFF)
option(WEFT_WERROR "Treat warnings as errors" OFF)
option(WEFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WEFT_FUZZ "Build the libFuzzer targets, with both sanitizers; needs clang" OFF)

# Aggregates are initialized in part throughout, and the rest takes its defaults.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers -Werror=switch)
# A fused multiply-add rounds once, so answers would depend on whether the processor has one.
add_compile_options(-ffp-contract=off)
# The program and the shared library are linked from the same objects, and nothing in them is meant to be replaced.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition -fvisibility-inlines-hidden)
if(WEFT_WERROR)
  add_compile_options(-Werror)
endif()
if(WEFT_SANITIZE OR WEFT_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(WEFT_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link -Wno-sign-conversion)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(PostgreSQL REQUIRED) # its header only: the databases' client libraries are loaded on first use
find_package(LibXml2 REQUIRED) # the same goes for this and for libcurl
find_package(PkgConfig REQUIRED)
pkg_check_modules(MONGOC REQUIRED libmongoc-1.0) # its headers only
pkg_check_modules(SERD REQUIRED IMPORTED_TARGET serd-0)

# weft_find_static(VARIABLE NAMES...) finds libraries that a program links statically if it can, since the shared ones
# are slow to load. A shared library links the shared ones: a system's archives are not compiled to be part of one.
function(weft_find_static variable)
  set(libraries)
  foreach(name ${ARGN})
    find_library(WEFT_SHARED_${name} NAMES ${name} REQUIRED)
    find_library(WEFT_STATIC_${name} NAMES lib${name}.a ${name} REQUIRED)
    list(APPEND libraries
      "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>,${WEFT_SHARED_${name}},${WEFT_STATIC_${name}}>")
  endforeach()
  set(${variable} ${libraries} PARENT_SCOPE)
endfunction()

weft_find_static(RE2_LIBRARY re2)
weft_find_static(PG_QUERY_LIBRARY pg_query)
weft_find_static(CODECS z snappy zstd lz4 deflate brotlidec brotlicommon)

# weft_layer(FOLDER [DEPENDS layers...] [LINKS libraries...]) makes a target of one folder under src/.
function(weft_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "DEPENDS;LINKS")
  string(REPLACE "/" "_" target "weft_${folder}")
  list(TRANSFORM layer_DEPENDS REPLACE "/" "_")
  list(TRANSFORM layer_DEPENDS PREPEND weft_)
  file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${target} PUBLIC include src)
  target_link_libraries(${target} PUBLIC fmt::fmt ${layer_DEPENDS} PRIVATE ${layer_LINKS})
  # Reading these again for each file would take a quarter of the build.
  if(folder STREQUAL "base")
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath> <condition_variable>
      <deque> <functional> <list> <map> <memory> <mutex> <optional> <set> <span> <string> <unordered_map> <vector>
      <fmt/core.h>)
  else()
    target_precompile_headers(${target} REUSE_FROM weft_base)
  endif()
endfunction()

weft_layer(base LINKS Threads::Threads ${CMAKE_DL_LIBS} cctz nettle utf8proc xxhash)
weft_layer(io DEPENDS base LINKS simdjson::simdjson ${CODECS})
target_include_directories(weft_io SYSTEM PRIVATE ${LIBXML2_INCLUDE_DIRS})
weft_layer(types DEPENDS base LINKS mpfr gmp simdjson::simdjson PkgConfig::SERD)
weft_layer(vector DEPENDS types)
weft_layer(functions DEPENDS vector LINKS ${RE2_LIBRARY})
set_source_files_properties(src/functions/system.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
weft_layer(algorithms DEPENDS functions) # Cbc is loaded on first use
weft_layer(logical DEPENDS algorithms)
weft_layer(catalog DEPENDS logical io)
weft_layer(optimizer DEPENDS catalog)
weft_layer(planner DEPENDS optimizer)
weft_layer(formats/results DEPENDS vector)
weft_layer(formats/arrow DEPENDS vector LINKS gmp)
weft_layer(formats/tabular DEPENDS catalog)
weft_layer(formats/csv DEPENDS formats/tabular)
weft_layer(formats/access_log DEPENDS catalog)
weft_layer(formats/gedcom DEPENDS catalog)
weft_layer(formats/json DEPENDS catalog)
weft_layer(formats/parquet DEPENDS formats/tabular LINKS ${CODECS} gmp)
weft_layer(formats/postgres DEPENDS vector LINKS gmp nettle)
weft_layer(formats/xlsx DEPENDS formats/tabular)
weft_layer(formats/rdf DEPENDS io types LINKS PkgConfig::SERD)
weft_layer(exec DEPENDS planner)
weft_layer(sources/sql DEPENDS catalog)
weft_layer(sources/web DEPENDS catalog)
weft_layer(sources/files DEPENDS formats/access_log formats/csv formats/gedcom formats/json formats/parquet formats/xlsx sources/web)
weft_layer(sources/http DEPENDS sources/web)
weft_layer(sources/mongodb DEPENDS sources/sql)
target_include_directories(weft_sources_mongodb SYSTEM PRIVATE ${MONGOC_INCLUDE_DIRS})
weft_layer(sources/mysql DEPENDS sources/sql)
weft_layer(sources/odbc DEPENDS sources/sql)
weft_layer(sources/postgres DEPENDS formats/postgres sources/sql)
weft_layer(sources/provider DEPENDS catalog formats/arrow)
weft_layer(sources/sqlite DEPENDS sources/sql LINKS SQLite::SQLite3)
weft_layer(sources/system DEPENDS catalog)
weft_layer(sources/trino DEPENDS sources/sql sources/web)
target_include_directories(weft_sources_postgres SYSTEM PRIVATE ${PostgreSQL_INCLUDE_DIRS})
weft_layer(sources/graph DEPENDS formats/rdf sources/web)
weft_layer(sources/fragments DEPENDS sources/graph)
weft_layer(sources/rdf DEPENDS sources/graph)
weft_layer(sources/sparql DEPENDS sources/graph)
weft_layer(sources/web_api DEPENDS sources/graph)
weft_layer(frontend/scope DEPENDS catalog formats/results)
weft_layer(frontend/algebra DEPENDS frontend/scope sources/http)
weft_layer(frontend/sparql DEPENDS frontend/scope sources/rdf sources/sparql sources/web_api)
weft_layer(frontend/sql DEPENDS frontend/scope sources/system LINKS ${PG_QUERY_LIBRARY})
weft_layer(engine DEPENDS exec formats/results frontend/algebra frontend/sparql frontend/sql
  sources/files sources/fragments sources/http sources/mongodb sources/mysql sources/odbc sources/postgres sources/sqlite
  sources/provider sources/trino)
weft_layer(server/core DEPENDS engine LINKS nettle OpenSSL::SSL)
weft_layer(server/postgres DEPENDS server/core LINKS OpenSSL::SSL)
weft_layer(server/console)
include(src/server/console/files.cmake)
find_package(Boost 1.74 CONFIG REQUIRED) # the headers of Beast's parser only
weft_layer(server/http DEPENDS server/console server/core LINKS Boost::headers OpenSSL::SSL)
weft_layer(server DEPENDS server/http server/postgres)
weft_layer(shell DEPENDS engine) # libedit is loaded on first use

# At -O2, GCC turns hardly any loop into vector instructions.
if(NOT WEFT_FUZZ)
  file(GLOB hot_sources CONFIGURE_DEPENDS src/formats/parquet/*.cpp)
  set_source_files_properties(${hot_sources} src/exec/group_cache.cpp src/logical/evaluate.cpp src/vector/batch.cpp
    src/vector/column.cpp src/vector/compare.cpp src/vector/key_table.cpp
    PROPERTIES COMPILE_OPTIONS $<$<OR:$<CONFIG:Release>,$<CONFIG:>>:-O3>)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(weft ${cli_sources})
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft PRIVATE weft_server weft_shell)
include(cmake/manual.cmake)
if(NOT WEFT_SANITIZE)
  target_link_libraries(weft PRIVATE mimalloc) # which replaces malloc
  set_source_files_properties(src/cli/main.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_MIMALLOC)
endif()
include(cmake/library.cmake)
if(WEFT_INSTALL)
  include(cmake/install.cmake)
else()
  set_target_properties(weft PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(WEFT_TESTS)
  find_package(GTest REQUIRED)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/unit/*.cpp)
  add_executable(weft_tests ${test_sources})
  target_link_libraries(weft_tests PRIVATE weft_engine GTest::gtest_main)
endif()
if(WEFT_FUZZ)
  # No reader of files spends time in these, and instrumenting them would take most of the build.
  file(GLOB function_sources src/functions/*.cpp)
  set_source_files_properties(${function_sources} PROPERTIES
    COMPILE_OPTIONS "-O0;-fno-sanitize=all" SKIP_PRECOMPILE_HEADERS ON)
endif()
if(WEFT_FUZZ OR WEFT_TESTS) # clang-tidy checks them with the tests
  file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)
  foreach(source ${fuzz_sources}) # each is named for the format that it reads
    cmake_path(GET source STEM format)
    add_executable(fuzz_${format} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(fuzz_${format} PRIVATE weft_formats_${format} -fsanitize=fuzzer)
  endforeach()
endif()

# The shared library: the C++ interface of include/weft/, and the ADBC driver. Other projects link weft::weft.

file(GLOB adbc_sources CONFIGURE_DEPENDS src/adbc/*.cpp)
add_library(weft_library SHARED ${adbc_sources})
add_library(weft::weft ALIAS weft_library)
set(weft_exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(weft_library PROPERTIES OUTPUT_NAME weft EXPORT_NAME weft DEFINE_SYMBOL ""
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${weft_exports})
set_source_files_properties(src/adbc/info.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
target_precompile_headers(weft_library REUSE_FROM weft_base)
target_compile_features(weft_library INTERFACE cxx_std_20)
target_include_directories(weft_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(weft_library PRIVATE weft_engine)
# A driver manager unloads its drivers, while arrays that this one made may still have to call it to be released.
target_link_options(weft_library PRIVATE LINKER:--version-script=${weft_exports} LINKER:-z,nodelete,-z,defs
  LINKER:--as-needed)

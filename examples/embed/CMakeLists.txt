# With an installed Weft:  cmake -B build
# With Weft's source:      cmake -B build -DWEFT_URL=file:///path/to/weft
cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

if(WEFT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(weft)
else()
  find_package(weft 0.1 REQUIRED)
endif()

add_executable(embed main.cpp)
target_link_libraries(embed PRIVATE weft::weft)

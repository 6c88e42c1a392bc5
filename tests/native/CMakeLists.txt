# The C++ tests. Configured by itself, this folder takes tallynet in by add_subdirectory, as a host
# program would; that is how the sanitizer builds are made.
cmake_minimum_required(VERSION 3.20)
project(tallynet_tests LANGUAGES CXX)
enable_testing()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(NOT TARGET tallynet::tallynet)
  add_subdirectory(../.. tallynet)
  target_precompile_headers(tallynet PRIVATE standard_headers.hpp)
endif()

find_path(DOCTEST_HEADERS doctest/doctest.h REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tallynet_tests ${sources})
target_link_libraries(tallynet_tests PRIVATE tallynet::tallynet)
target_include_directories(tallynet_tests PRIVATE .)
target_include_directories(tallynet_tests SYSTEM PRIVATE ${DOCTEST_HEADERS})
tallynet_use_private_headers(tallynet_tests core)
# zig adds UBSan to unoptimised code, but would not link it into a release build.
target_compile_options(tallynet_tests PRIVATE -O0 $<$<BOOL:${ZIG}>:-fno-sanitize=undefined>)
target_precompile_headers(tallynet_tests PRIVATE standard_headers.hpp)

add_test(NAME threads COMMAND tallynet_tests --test-suite=threads)
add_test(NAME library COMMAND tallynet_tests --test-suite-exclude=threads,kernels)
foreach(isa IN ITEMS baseline avx2 avx512)
  if(TARGET tallynet_${isa})
    add_test(NAME kernels_${isa} COMMAND tallynet_tests --test-suite=kernels)
    set_tests_properties(kernels_${isa} PROPERTIES ENVIRONMENT TALLYNET_ISA=${isa})
  endif()
endforeach()

if(TALLYNET_INSTALL)
  add_test(NAME embed COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/embed.sh ${CMAKE_COMMAND}
                              ${CMAKE_BINARY_DIR})
  set_tests_properties(embed PROPERTIES
                       ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  add_test(NAME symbols COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh
                                $<TARGET_FILE:tallynet>)
endif()

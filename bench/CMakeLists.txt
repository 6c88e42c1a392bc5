file(GLOB bench_sources CONFIGURE_DEPENDS native/*.cpp)
add_executable(tallynet_bench ${bench_sources})
target_link_libraries(tallynet_bench PRIVATE tallynet)
# For the stages, the kernels and the seeded random numbers.
tallynet_use_private_headers(tallynet_bench core)
set_target_properties(tallynet_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

#if defined(__GNUC__) && !defined(__clang__)
// gcc 12 takes the deliberately undefined vectors of its own AVX-512 header for mistakes.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <Eigen/Core>

#include "network/run/kernels.hpp"

namespace tallynet::engine::TALLYNET_ISA {
namespace {

/// Calls use(matrix), viewing the table in whichever order has a step of 1.
template <class Dimension>
void with_matrix(const double* table, Eigen::Index rows, Eigen::Index columns,
                 Eigen::Index row_step, Eigen::Index column_step, Dimension dimension) {
  using View = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>;
  if (row_step == 1) {
    dimension(View(table, rows, columns, Eigen::OuterStride<>(column_step)));
  } else {
    dimension(View(table, columns, rows, Eigen::OuterStride<>(row_step)).transpose());
  }
}

}  // namespace

void add_matrix_product(const MatrixShape& shape, Operands at) {
  Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> out(at.out, shape.m, shape.n,
                                                           Eigen::OuterStride<>(shape.out_step_n));
  with_matrix(at.x, shape.m, shape.k, shape.x_step_m, shape.x_step_k, [&](const auto& x) {
    with_matrix(at.y, shape.k, shape.n, shape.y_step_k, shape.y_step_n,
                [&](const auto& y) { out.noalias() += x * y; });
  });
}

}  // namespace tallynet::engine::TALLYNET_ISA

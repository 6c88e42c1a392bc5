// Describes the update of one mode to the kernels.
#pragma once

#include <vector>

#include "poisson/kernels.hpp"
#include "poisson/layout.hpp"
#include "poisson/state.hpp"

namespace tallynet::poisson {

struct Step {
  /// Lift only entries that are as good as zero, as Chi and Kolda do, or any that gain by it.
  bool lift_zeros_only = true;
  double momentum = 0;
  bool from_rest = true;
  Rows* boosts = nullptr;  ///< Shaped like the factor; null for no momentum.
};

/// Makes tasks, and owns the arrays that they point to. The caller adds their range and outputs.
class ModeTasks {
 public:
  /// `rescaled`: for a factor that an update has already divided by the state's column sums.
  ModeTasks(const Layout& layout, const State& state, std::size_t mode, bool rescaled = false);

  [[nodiscard]] RatioTask ratio_task() const;
  [[nodiscard]] UpdateTask update_task(const Step& step) const;

 private:
  const Layout& layout_;
  const State& state_;
  std::size_t mode_;
  std::vector<const double*> other_rows_;
  std::vector<double> scales_;  ///< Four rows: weights, to_phi, to_count, rescale.
};

}  // namespace tallynet::poisson

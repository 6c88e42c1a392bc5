#include "formats/entry_order.hpp"

#include <algorithm>

#include "network/model/strided.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {

std::vector<int> fastest_first(EntryOrder order, std::size_t axes) {
  std::vector<int> listed = indices_below(axes);
  if (order == EntryOrder::PyAgrum) {  // The node, and then its parents from the first.
    std::rotate(listed.begin(), listed.end() - 1, listed.end());
  } else if (order != EntryOrder::Pgmpy) {
    std::ranges::reverse(listed);
  }
  return listed;
}

std::vector<double> in_standard_order(std::span<const double> listed, std::span<const int> sizes,
                                      std::span<const int> fastest_first) {
  std::vector<Stride> axes(sizes.size());
  std::size_t step = 1;
  for (const int axis : fastest_first) {
    axes[axis] = {static_cast<std::size_t>(sizes[axis]), step};
    step *= sizes[axis];
  }
  return gather(listed.data(), axes);
}

void refuse_pyagrum_order(const std::string& table) {
  throw ModelError("the file bears pyAgrum's marks, and " + table +
                   " reads differently in pyAgrum's order of entries and in the standard one; pass "
                   "order=\"pyagrum\" (--order) if the network was built in pyAgrum, or "
                   "order=\"standard\" if pyAgrum only loaded and saved a file of this format");
}

}  // namespace tallynet::formats

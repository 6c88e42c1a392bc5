#include "network/reduce/logic/sum_in_table.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "network/reduce/logic/amounts.hpp"

namespace tallynet::engine {

std::shared_ptr<const Gate> sum_in_table(const DenseTable& table) {
  std::vector<int> state_of_row;
  for (std::size_t at = 0; at < table.entries.size(); at += table.states) {
    const auto row = table.entries.subspan(at, table.states);
    const auto certain = std::ranges::find(row, 1.0);
    if (certain == row.end() || std::ranges::count(row, 0.0) != table.states - 1) return nullptr;
    state_of_row.push_back(static_cast<int>(certain - row.begin()));
  }
  // In the row with the least total every parent brings nothing. Moving one shows its amounts.
  const auto least = std::ranges::min_element(state_of_row);
  const std::ptrdiff_t rest = least - state_of_row.begin();
  Gate gate{GateKind::Sum, Combine::Sum};
  gate.leak = {{*least}, {1.0}};
  std::vector<int> totals{*least};
  auto stride = std::ssize(state_of_row);
  for (const int size : table.parent_states) {
    stride /= size;
    std::vector<int> amounts(size);
    for (int s = 0; s < size; ++s) amounts[s] = least[(s - rest / stride % size) * stride] - *least;
    std::vector<int> finer;
    for (const int total : totals) {
      for (const int amount : amounts) finer.push_back(std::min(total + amount, table.states - 1));
    }
    totals = std::move(finer);
    gate.inputs.push_back(exact_input(std::move(amounts)));
  }
  if (totals != state_of_row) return nullptr;
  gate.state_of_total.resize(table.states);
  std::iota(gate.state_of_total.begin(), gate.state_of_total.end(), 0);
  return std::make_shared<const Gate>(std::move(gate));
}

}  // namespace tallynet::engine

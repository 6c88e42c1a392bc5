#include "network/model/strided.hpp"

#include <memory>

#include "support/aligned.hpp"
#include "support/machine.hpp"

namespace tallynet {
namespace {

std::vector<std::size_t> places_of(std::span<const Stride> axes, std::size_t count) {
  std::vector<std::size_t> places(count);
  std::size_t filled = 1;
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    const auto [states, step] = axes[axis];
    for (std::size_t i = filled; i < filled * states; ++i) places[i] = places[i - filled] + step;
    filled *= states;
  }
  return places;
}

}  // namespace

Places::Places(std::span<const Stride> axes) {
  std::size_t blocks = 1;
  for (const Stride& axis : axes) blocks *= axis.states;
  std::size_t block = 1;
  std::size_t split = axes.size();
  while (block < blocks) {
    block *= axes[--split].states;
    blocks /= axes[split].states;
  }
  outer = places_of(axes.first(split), blocks);
  inner = places_of(axes.subspan(split), block);
}

std::vector<double> gather(const double* table, std::span<const Stride> axes) {
  const Places places(axes);
  std::vector<double> entries = table_with_room(places.outer.size() * places.inner.size());
  for (const std::size_t start : places.outer) {
    double* out = grow(entries, places.inner.size());
    for (const std::size_t place : places.inner) *out++ = table[start + place];
  }
  return entries;
}

std::vector<double> table_with_room(std::size_t entries) {
  std::vector<double> table;
  table.reserve(entries);
  void* start = table.data();
  std::size_t bytes = entries * sizeof(double);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    ask_for_huge_pages(start, bytes / kHugePage * kHugePage);
  }
  return table;
}

}  // namespace tallynet

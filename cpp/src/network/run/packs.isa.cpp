#include "network/run/listed.hpp"

namespace tallynet::engine::TALLYNET_ISA {
namespace {

/// A pack as one value, so that its arithmetic takes this instruction set's widest vectors.
struct [[gnu::may_alias]] Lanes {
  double values __attribute__((vector_size(sizeof(Pack))));

  friend Lanes operator*(const Lanes& a, const Lanes& b) { return {a.values * b.values}; }
  Lanes& operator+=(const Lanes& other) {
    values += other.values;
    return *this;
  }
};

ListedStep<Lanes> on_lanes(const ListedStep<Pack>& step) {
  const auto view = [](Pack* table) { return reinterpret_cast<Lanes*>(table); };
  return {step.first,
          step.end,
          {view(step.tables[0]), view(step.tables[1]), view(step.tables[2])},
          {view(step.derivatives[0]), view(step.derivatives[1])},
          {step.entries[0], step.entries[1], step.entries[2]}};
}

void multiply(const ListedStep<Pack>& step) { multiply_listed<false>(on_lanes(step)); }

void differentiate(const ListedStep<Pack>& step) { differentiate_listed(on_lanes(step)); }

bool sums_within(const Pack* table, std::size_t entries, double low, double high, Pack& sums) {
  Lanes total{};
  for (std::size_t i = 0; i < entries; ++i) total += reinterpret_cast<const Lanes&>(table[i]);
  reinterpret_cast<Lanes&>(sums) = total;
  double least = sums.rows[0];
  double most = least;
  for (const double sum : sums.rows) {
    least = sum < least ? sum : least;
    most = sum > most ? sum : most;
  }
  return least >= low && most <= high;
}

constexpr PackKernels kKernels{multiply, differentiate, sums_within};

}  // namespace

const PackKernels& pack_kernels() { return kKernels; }

}  // namespace tallynet::engine::TALLYNET_ISA

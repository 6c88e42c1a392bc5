// What the files of this folder share.
#pragma once

#include <utility>
#include <vector>

#include "tallynet/rank_one.hpp"

namespace tallynet::rank_one {

void check_counts(int l, int k);
/// `job` completes "too many inputs to ...".
void check_size(int k, int most, const char* job);
void check_noise(const Noise& noise);

/// Turns terms for A(l, k) into terms for A(k - l, k).
inline std::vector<Term> mirrored(std::vector<Term> terms) {
  for (Term& term : terms) std::swap(term.off, term.on);
  return terms;
}

/// The terms with their errors against N(l, k, p, q).
Fit measure(std::vector<Term> terms, int l, int k, const Noise& noise = {});

}  // namespace tallynet::rank_one

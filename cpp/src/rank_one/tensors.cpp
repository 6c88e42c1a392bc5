// The tensors A(l, k) and N(l, k, p, q), and the bounds on their rank.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

#include "network/model/messages.hpp"
#include "network/model/strided.hpp"
#include "rank_one/shared.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::rank_one {
namespace {

/// Row n is the binomial distribution of n trials, as far as `most` successes.
std::vector<double> binomial_rows(int most_trials, int most, double success, double failure) {
  const std::size_t width = most + 1;
  std::vector<double> rows((most_trials + 1) * width);
  rows[0] = 1;
  for (std::size_t row = width; row < rows.size(); row += width) {
    const double* const last = &rows[row - width];
    rows[row] = last[0] * failure;
    for (std::size_t n = 1; n < width; ++n)
      rows[row + n] = last[n] * failure + last[n - 1] * success;
  }
  return rows;
}

}  // namespace

void check_counts(int l, int k) {
  if (l < 0 || l > k) {
    throw ModelError("l out of k needs 0 <= l <= k, not l = " + std::to_string(l) +
                     " and k = " + std::to_string(k));
  }
}

void check_size(int k, int most, const char* job) {
  if (k > most) {
    throw TooLarge(std::to_string(k) + " inputs are too many to " + job + "; the limit is " +
                       std::to_string(most) + " inputs",
                   k, most);
  }
}

void check_noise(const Noise& noise) {
  for (const auto& [name, value] :
       {std::pair{"sensitivity", noise.sensitivity}, std::pair{"specificity", noise.specificity}}) {
    if (!(value >= 0 && value <= 1)) {
      throw ModelError(name + (" must be from 0 to 1, not " + number_text(value)));
    }
  }
}

std::vector<double> tensor(int l, int k, const Noise& noise) {
  check_counts(l, k);
  check_size(k, kMostDenseInputs, "write the tensor in full");
  const std::vector<double> values = sequence(l, k, noise);
  // A block of the last axes depends only on how many of the other inputs are on.
  const int inner = (k + 1) / 2;
  const std::size_t size = std::size_t{1} << static_cast<unsigned>(inner);
  std::vector<double> blocks((k - inner + 1) * size);
  for (std::size_t at = 0; at < size; ++at) {
    const int on = std::popcount(at);
    for (int others = 0; others <= k - inner; ++others)
      blocks[others * size + at] = values[others + on];
  }
  const std::size_t count = std::size_t{1} << static_cast<unsigned>(k - inner);
  std::vector<double> entries = table_with_room(count * size);
  for (std::size_t block = 0; block < count; ++block) {
    const double* const first = &blocks[std::popcount(block) * size];
    entries.insert(entries.end(), first, first + size);
  }
  return entries;
}

std::vector<double> sequence(int l, int k, const Noise& noise) {
  check_counts(l, k);
  check_noise(noise);
  check_size(k, kMostInputs, "list the tensor's values");
  std::vector<double> values(k + 1);
  if (noise.sensitivity == 1 && noise.specificity == 1) {
    values[l] = 1;
    return values;
  }
  const auto hits = binomial_rows(k, l, noise.sensitivity, 1 - noise.sensitivity);
  const auto false_alarms = binomial_rows(k, l, 1 - noise.specificity, noise.specificity);
  for (int on = 0; on <= k; ++on) {
    for (int wrong = std::max(0, l - on); wrong <= std::min(l, k - on); ++wrong) {
      values[on] += hits[on * (l + 1) + l - wrong] * false_alarms[(k - on) * (l + 1) + wrong];
    }
  }
  return values;
}

int rank_lower_bound(int l, int k) {
  check_counts(l, k);
  return l == 0 || l == k ? 1 : std::max(l + 1, k - l);
}

int border_rank_upper_bound(int l, int k) {
  check_counts(l, k);
  return std::min(l, k - l) + 1;
}

}  // namespace tallynet::rank_one

#include "learning/set_scores.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

namespace tallynet::learning {
namespace {

constexpr std::size_t kVectorBytes = 16;
constexpr std::size_t kWidestPanel = 128;
constexpr double kLeastThreadedBytes = 4e6;
constexpr std::size_t kMostRememberedScores = 1 << 25;

/// The local copies tell the compiler that the two do not overlap, so that this is one addition.
void add_vector(std::uint8_t* sums, const std::uint8_t* marks) {
  std::array<std::uint8_t, kVectorBytes> left;
  std::array<std::uint8_t, kVectorBytes> right;
  std::memcpy(left.data(), sums, kVectorBytes);
  std::memcpy(right.data(), marks, kVectorBytes);
  for (std::size_t i = 0; i < kVectorBytes; ++i) left[i] += right[i];
  std::memcpy(sums, left.data(), kVectorBytes);
}

void carry(std::uint8_t* recent, std::uint32_t* earlier, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) earlier[i] += recent[i];
  std::fill_n(recent, width, 0);
}

/// Stirling's series for ln Gamma(x), less its constant. std::lgamma is not safe among threads.
double stirling(double x) {
  return (x - 0.5) * std::log(x) - x + 1 / (12 * x) - 1 / (360 * x * x * x);
}

std::size_t marks_in_a_row(const CompleteRows& rows) {
  return std::accumulate(rows.sizes.begin(), rows.sizes.end(), std::size_t{0}) - rows.sizes.size();
}

}  // namespace

CellScore::CellScore(double pseudo_count, std::size_t listed)
    : pseudo_count_(pseudo_count), listed_(listed) {
  for (std::size_t count = 1; count < listed; ++count) {
    const auto n = static_cast<double>(count);
    listed_[count] =
        pseudo_count == 0 ? compute(n) : listed_[count - 1] + std::log(n - 1 + pseudo_count);
  }
}

double CellScore::compute(double count) const {
  if (pseudo_count_ == 0) return count * std::log(count);
  const auto last = static_cast<double>(listed_.size() - 1);
  return listed_.back() + stirling(count + pseudo_count_) - stirling(last + pseudo_count_);
}

double SetScores::bytes(const CompleteRows& rows) {
  return static_cast<double>(rows.count) * static_cast<double>(marks_in_a_row(rows));
}

SetScores::SetScores(const CompleteRows& rows, const StructureOptions& options, Context& context)
    : rows_(rows),
      context_(context),
      sample_size_(options.score == StructureScore::Bdeu ? options.sample_size : 0),
      threaded_(bytes(rows) >= kLeastThreadedBytes && context.threads() > 1),
      counters_(threaded_ ? context.threads() : 1),
      scorers_(rows.variables() + 1) {
  const std::size_t widest = std::clamp(marks_in_a_row(rows) / counters_.size() + kVectorBytes / 2,
                                        kVectorBytes, kWidestPanel);
  for (int variable = 0; variable < rows.variables(); ++variable) {
    const std::size_t marks = rows.sizes[variable] - 1;
    if (panels_.empty() || panels_.back().width + marks > widest) panels_.push_back({variable});
    panels_.back().end = variable + 1;
    panels_.back().width += marks;
  }
  for (Panel& panel : panels_) {
    const std::size_t width = panel.width =
        (panel.width + kVectorBytes - 1) / kVectorBytes * kVectorBytes;
    panel.marks.resize(rows.count * width + 1);
    for (std::size_t row = 0; row < rows.count; ++row) {
      std::uint8_t* marks = &panel.marks[row * width];
      for (int variable = panel.first; variable < panel.end; ++variable) {
        // A last state writes a zero over the next variable's first mark, which is yet to be set.
        const int state = rows.columns[variable][row];
        const int last = rows.sizes[variable] - 1;
        marks[state] = state < last ? 1 : 0;
        marks += last;
      }
    }
    context.poll();
  }
}

const CellScore& SetScores::cell_score(double cells) {
  constexpr std::size_t kListedForBic = 1 << 14;
  constexpr std::size_t kListedForBdeu = 256;  // There is a list for each size of table.
  const double pseudo_count = sample_size_ / cells;
  const std::size_t listed = pseudo_count == 0 ? kListedForBic : kListedForBdeu;
  return cell_scores_.try_emplace(pseudo_count, pseudo_count, std::min(listed, rows_.count + 1))
      .first->second;
}

void SetScores::count(const Panel& panel, std::size_t cells, Counters& counters) const {
  const std::size_t width = panel.width;
  if (counters.rows.size() < cells) counters.rows.resize(cells);
  if (counters.recent.size() < cells * width) {
    counters.recent.resize(cells * width);
    counters.earlier.resize(cells * width);
  }
  std::uint32_t* const rows = counters.rows.data();
  std::uint8_t* const recent = counters.recent.data();
  const std::uint8_t* marks = panel.marks.data();
  for (const std::uint32_t cell : cell_of_row_) {
    std::uint8_t* const sums = recent + cell * width;
    for (std::size_t i = 0; i < width; i += kVectorBytes) add_vector(sums + i, marks + i);
    marks += width;
    if (++rows[cell] % 128 == 0) carry(sums, counters.earlier.data() + cell * width, width);
  }
}

void SetScores::add_up(const Panel& panel, std::size_t cells, Counters& counters,
                       Extensions& sums) const {
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const std::uint32_t rows = counters.rows[cell];
    if (rows == 0) continue;
    if (panel.first == 0) sums.alone += (*scorers_.back())(rows);
    std::uint32_t* const counts = counters.earlier.data() + cell * panel.width;
    carry(counters.recent.data() + cell * panel.width, counts, panel.width);
    const std::uint32_t* count = counts;
    for (int variable = panel.first; variable < panel.end; ++variable) {
      const CellScore& scorer = *scorers_[variable];
      std::uint32_t rest = rows;
      double sum = 0;
      for (int state = 1; state < rows_.sizes[variable]; ++state, ++count) {
        sum += scorer(*count);
        rest -= *count;
      }
      sums.with[variable] += sum + scorer(rest);
    }
    std::fill_n(counts, panel.width, 0);
    counters.rows[cell] = 0;
  }
}

const SetScores::Extensions& SetScores::extend(const VariableSet& set) {
  const auto [place, is_new] = known_.try_emplace(set);
  Extensions& sums = place->second;
  if (!is_new) return sums;

  rows_.find_cells(set, cell_of_row_);
  const double cells = rows_.cells(set);
  const double penalty = sample_size_ == 0 ? rows_.penalty() * cells : 0;
  sums.alone = -penalty;
  scorers_.back() = &cell_score(cells);
  sums.with.resize(rows_.variables());
  for (int variable = 0; variable < rows_.variables(); ++variable) {
    sums.with[variable] = -penalty * rows_.sizes[variable];
    scorers_[variable] = &cell_score(cells * rows_.sizes[variable]);
  }
  const auto pass = [&](std::size_t panel, int worker) {
    count(panels_[panel], static_cast<std::size_t>(cells), counters_[worker]);
    add_up(panels_[panel], static_cast<std::size_t>(cells), counters_[worker], sums);
  };
  if (threaded_) {
    context_.parallel_for(panels_.size(), pass);
  } else {
    for (std::size_t panel = 0; panel < panels_.size(); ++panel) pass(panel, 0);
  }
  return sums;
}

double SetScores::score(VariableSet set) {
  if (set.empty()) return extend(set).alone;
  const int last = set.back();
  set.pop_back();
  return extend(set).with[last];
}

void SetScores::trim() {
  if (known_.size() * (rows_.variables() + 16) > kMostRememberedScores) known_.clear();
}

}  // namespace tallynet::learning

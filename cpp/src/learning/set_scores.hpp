// BIC and BDeu, for a set of variables together with each further variable.
//
// Under both, a node scores S(parents and node) - S(parents), where S(set) is a sum over the cells
// of the set's contingency table. So S serves every family that a set can be part of.
//
// One pass over the rows counts a set against all other variables. Each row is stored as a byte for
// each state, 1 where the row has that state, and is added to its cell with a few vector additions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "learning/complete_rows.hpp"
#include "support/context.hpp"
#include "tallynet/learning.hpp"

namespace tallynet::learning {

/// What one cell adds to S: n ln n for BIC, and ln(Gamma(n + a) / Gamma(a)) for BDeu.
class CellScore {
 public:
  /// `pseudo_count` is a, or 0 for BIC. Counts below `listed` are looked up.
  CellScore(double pseudo_count, std::size_t listed);
  double operator()(std::uint32_t count) const {
    return count < listed_.size() ? listed_[count] : compute(count);
  }

 private:
  [[nodiscard]] double compute(double count) const;

  double pseudo_count_;
  std::vector<double> listed_;
};

class SetScores {
 public:
  struct Extensions {
    double alone = 0;          ///< S(set).
    std::vector<double> with;  ///< S(set and z), for each variable z that is not in the set.
  };

  SetScores(const CompleteRows& rows, const StructureOptions& options, Context& context);

  /// The bytes that the rows take here.
  static double bytes(const CompleteRows& rows);

  /// The reference holds until `trim`.
  const Extensions& extend(const VariableSet& set);
  double score(VariableSet set);
  /// Forgets all answers once they take much memory.
  void trim();

 private:
  /// The rows of some variables, with a byte for each state. A variable's last state has none,
  /// since its count follows from the others.
  struct Panel {
    int first = 0;  ///< The variables from this one to `end`.
    int end = 0;
    std::size_t width = 0;
    std::vector<std::uint8_t> marks;  ///< Rows x width.
  };
  /// Counts by cell. They are all zero between passes.
  struct Counters {
    std::vector<std::uint32_t> rows;
    std::vector<std::uint8_t> recent;  ///< Cells x width; moved to `earlier` before they overflow.
    std::vector<std::uint32_t> earlier;
  };

  const CellScore& cell_score(double cells);
  void count(const Panel& panel, std::size_t cells, Counters& counters) const;
  void add_up(const Panel& panel, std::size_t cells, Counters& counters, Extensions& sums) const;

  const CompleteRows& rows_;
  Context& context_;
  double sample_size_;  ///< 0 for BIC.
  bool threaded_;
  std::vector<Panel> panels_;
  std::vector<Counters> counters_;  ///< By worker.
  std::map<double, CellScore> cell_scores_;
  std::map<VariableSet, Extensions> known_;
  // For the pass under way:
  std::vector<std::uint32_t> cell_of_row_;
  std::vector<const CellScore*> scorers_;  ///< For each further variable, and last for none.
};

}  // namespace tallynet::learning

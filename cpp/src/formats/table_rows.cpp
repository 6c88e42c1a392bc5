#include "formats/table_rows.hpp"

#include <algorithm>
#include <utility>

#include "formats/limits.hpp"
#include "support/text.hpp"

namespace tallynet::formats {

void TableRows::open(Node& node) {
  node_ = &node;
  width_ = node.states.size();
  const std::size_t rows = nodes_.rows(node);
  if (rows * width_ > in_.rest().size()) check_implied(rows * width_ - in_.rest().size());
  node.table.resize(rows * width_);
  given_.assign(rows, 0);
  default_row_.clear();
}

void TableRows::read_row(std::size_t row) {
  if (std::exchange(given_[row], 1) != 0) in_.fail(describe(row) + " is repeated");
  read_entries(&node_->table[row * width_]);
}

void TableRows::read_default_row() {
  if (!default_row_.empty()) in_.fail(in_quotes(node_->name) + " has two default rows");
  default_row_.resize(width_);
  read_entries(default_row_.data());
}

void TableRows::read_table() {
  if (std::ranges::find(given_, 1) != given_.end()) {
    in_.fail("the rows of " + in_quotes(node_->name) + " are repeated by this table");
  }
  std::ranges::fill(given_, 1);
  std::size_t found = 0;
  for (std::size_t row = 0, state = 0; !in_.accept(';'); ++found) {
    const double value = in_.number();
    if (state < width_) node_->table[row * width_ + state] = value;
    if (++row == given_.size()) row = 0, ++state;
  }
  nodes_.check_entries(*node_, found);
}

void TableRows::close(Scanner::Place place) {
  const std::size_t missing = std::ranges::count(given_, 0);
  if (missing == 0) return;
  if (default_row_.empty()) {
    in_.fail_at(place, describe(std::ranges::find(given_, 0) - given_.begin()) + " is missing");
  }
  check_implied(missing * width_);
  implied_ += missing * width_;
  for (std::size_t row = 0; row < given_.size(); ++row) {
    if (given_[row] == 0) std::ranges::copy(default_row_, &node_->table[row * width_]);
  }
}

void TableRows::read_entries(double* row) {
  std::size_t found = 0;
  for (; !in_.accept(';'); ++found) {
    const double value = in_.number();
    if (found < width_) row[found] = value;
  }
  if (found != width_) {
    in_.fail("a row of " + in_quotes(node_->name) + " has " + std::to_string(found) +
             " entries for " + std::to_string(width_) + " states");
  }
}

void TableRows::check_implied(std::size_t more) const {
  const auto need = static_cast<double>(implied_ + more);
  if (need > kMostImpliedEntries) refuse_implied(in_.where(), node_->name, need);
}

std::string TableRows::describe(std::size_t row) const {
  if (node_->parents.empty()) return "the table of " + in_quotes(node_->name);
  std::string labels;
  for (std::size_t axis = node_->parents.size(); axis-- > 0;) {
    const States& states = nodes_.states(node_->parents[axis]);
    labels.insert(0, (axis > 0 ? ", " : "") + states[static_cast<int>(row % states.size())]);
    row /= states.size();
  }
  return "the row (" + labels + ") of " + in_quotes(node_->name);
}

}  // namespace tallynet::formats

// The per-cell and per-label loops under python/tallynet/_tabular and tensor/_labels.py.
#include <pybind11/typing.h>

#include <algorithm>
#include <deque>

#include "bindings.hpp"
#include "tallynet/errors.hpp"
#include "tensor/natural_order.hpp"
#include "tensor/table_reader.hpp"
#include "tensor/table_writer.hpp"

namespace tallynet::bindings {
namespace {

using namespace py::literals;
using Texts = py::typing::List<py::str>;
using Column = std::pair<py::array_t<std::int32_t>, Texts>;

/// Views of strings as UTF-8, without a copy. Even one with a lone surrogate has such a view.
class Utf8 {
 public:
  std::string_view operator()(PyObject* text) {
    if (PyUnicode_Check(text) && PyUnicode_IS_COMPACT_ASCII(text)) {
      return {static_cast<const char*>(PyUnicode_DATA(text)),
              static_cast<std::size_t>(PyUnicode_GET_LENGTH(text))};
    }
    py::ssize_t size = 0;
    if (const char* bytes = PyUnicode_AsUTF8AndSize(text, &size)) {
      return {bytes, static_cast<std::size_t>(size)};
    }
    PyErr_Clear();
    return copies_.emplace_back(py::handle(text).attr("encode")("utf-8", "surrogatepass"));
  }

 private:
  std::deque<py::bytes> copies_;
};

auto take_rows(TableReader& reader) {
  auto rows = reader.take();
  std::vector<Column> columns;
  for (auto& [codes, dictionary] : rows.columns) {
    const Texts texts(dictionary.size());
    for (std::size_t code = 0; code < dictionary.size(); ++code) {
      texts[code] = py::str(dictionary[code]);
    }
    columns.emplace_back(to_array(std::move(codes)), texts);
  }
  return std::tuple(std::move(columns), to_array(std::move(rows.lines)),
                    to_array(std::move(rows.counts)));
}

std::optional<Column> encode_texts(const py::array& cells) {
  if (cells.ndim() != 1 || cells.dtype().kind() != 'O') return std::nullopt;
  const auto objects = cells.unchecked<PyObject*, 1>();
  Dictionary dictionary;
  Array<std::int32_t> codes;
  codes.reserve(cells.size());
  Texts distinct;
  std::vector<std::string_view> batch(256);
  for (py::ssize_t first = 0; first < cells.size(); first += std::ssize(batch)) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    batch.resize(std::min(std::ssize(batch), cells.size() - first));
    Utf8 utf8;
    for (py::ssize_t at = 0; at < std::ssize(batch); ++at) __builtin_prefetch(objects(first + at));
    for (py::ssize_t at = 0; at < std::ssize(batch); ++at) {
      PyObject* cell = objects(first + at);
      if (cell == nullptr || !PyUnicode_CheckExact(cell)) return std::nullopt;
      batch[at] = utf8(cell);
    }
    auto known = dictionary.size();
    dictionary.encode(batch, codes);
    for (auto row = first; known < dictionary.size(); ++row) {
      if (std::cmp_less(codes[row], known)) continue;
      distinct.append(py::handle(objects(row)));
      ++known;
    }
  }
  return Column(to_array(std::move(codes)), distinct);
}

Column sort_naturally(const Texts& given) {
  const py::tuple texts(given);  // No other thread can change this one.
  Utf8 utf8;
  std::vector<std::string_view> names;
  names.reserve(texts.size());
  for (const auto text : texts) names.push_back(utf8(text.ptr()));
  const auto control = make_control({}, py::none());
  const auto order = without_gil([&] { return natural_order(names, control); });
  std::vector<std::int32_t> places(order.size());
  std::vector<std::int32_t> distinct;
  for (const auto at : order) {
    if (distinct.empty() || names[at] != names[distinct.back()]) distinct.push_back(at);
    places[at] = static_cast<std::int32_t>(distinct.size() - 1);
  }
  Texts sorted;
  for (const auto at : distinct) sorted.append(texts[at]);
  return {to_array(std::move(places)), sorted};
}

using ColumnToJoin = std::tuple<InputArray<double>, InputArray<std::int64_t>, py::tuple>;

py::bytes join(const std::vector<ColumnToJoin>& given, py::ssize_t rows, char separator) {
  std::vector<OutputColumn> columns;
  for (const auto& [numbers, codes, texts] : given) {
    if ((numbers.size() > 0 ? numbers.size() : codes.size()) != rows) {
      throw ModelError("the columns of a table differ in length");
    }
    auto& column = columns.emplace_back();
    column.numbers = {numbers.data(), static_cast<std::size_t>(numbers.size())};
    column.codes = {codes.data(), static_cast<std::size_t>(codes.size())};
    for (const auto text : texts) {
      py::ssize_t size = 0;
      const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
      if (bytes == nullptr) throw py::error_already_set();
      column.texts.emplace_back(bytes, size);
    }
  }
  return without_gil([&] { return join_rows(columns, rows, separator); });
}

}  // namespace

void bind_tables(py::module_& module) {
  py::class_<TableReader>(module, "TableReader")
      .def(py::init([](std::string file, char separator, std::size_t width,
                       std::vector<std::size_t> wanted, bool keep_empty_rows, bool counted,
                       std::int64_t line) {
             return TableReader(
                 {std::move(file), separator, width, std::move(wanted), keep_empty_rows, counted},
                 line);
           }),
           "file"_a, "separator"_a, "width"_a, "wanted"_a, "keep_empty_rows"_a, "counted"_a,
           "line"_a)
      .def(
          "read",
          [](TableReader& self, const py::bytes& text, bool last) {
            const std::string_view lines = text;
            return without_gil([&] { return self.read(lines, last); });
          },
          "text"_a, "last"_a, "Returns the bytes used.")
      .def("take", &take_rows, "The columns as (codes, texts), each row's line, and any counts.")
      .def_property_readonly("line", &TableReader::line);
  module.def("encode_texts", &encode_texts, "cells"_a,
             "(codes, texts) for an array of str objects, else None.");
  module.def("sort_naturally", &sort_naturally, "texts"_a,
             "Each text's place, and the distinct texts with 'a9' before 'a10'.");
  module.def("join_rows", &join, "columns"_a, "rows"_a, "separator"_a,
             "Each column is (numbers, codes, texts), with either numbers or codes empty.");
}

}  // namespace tallynet::bindings

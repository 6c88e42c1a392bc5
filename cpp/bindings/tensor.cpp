// The sparse tensor, and the reader of its text format.
#include "tallynet/tensor.hpp"

#include "bindings.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::bindings {
namespace {

using namespace py::literals;
using Shape = std::vector<std::int64_t>;

template <class T>
py::array_t<T> read_only(std::span<const T> values, py::handle owner) {
  py::array_t<T> array(std::ssize(values), values.data(), owner);
  array.attr("setflags")("write"_a = false);
  return array;
}

/// Reads the array where it lies.
IndexColumn column_of(const py::array& indices, py::ssize_t cells) {
  if (indices.ndim() == 1 && indices.size() == cells &&
      indices.strides(0) % indices.itemsize() == 0) {
    const auto stride = indices.strides(0) / indices.itemsize();
    if (py::isinstance<py::array_t<std::uint16_t>>(indices)) {
      return {static_cast<const std::uint16_t*>(indices.data()), stride};
    }
    if (py::isinstance<py::array_t<std::int32_t>>(indices)) {
      return {static_cast<const std::int32_t*>(indices.data()), stride};
    }
    if (py::isinstance<py::array_t<std::int64_t>>(indices)) {
      return {static_cast<const std::int64_t*>(indices.data()), stride};
    }
  }
  throw ModelError("each mode needs a uint16, int32 or int64 index for each cell");
}

SparseTensor from_columns(const std::vector<py::array>& indices,
                          const std::optional<InputArray<double>>& given, const Shape& shape) {
  const auto cells = indices.empty() ? 0 : indices[0].size();
  std::vector<IndexColumn> columns;
  columns.reserve(indices.size());
  for (const auto& column : indices) columns.push_back(column_of(column, cells));
  const auto values = given ? to_span(*given) : std::span<const double>();
  const auto control = make_control({}, py::none());
  return without_gil([&] { return SparseTensor(columns, cells, values, shape, control); });
}

void fill(const SparseTensor& tensor, py::array_t<double, py::array::c_style> dense) {
  const auto& shape = tensor.shape();
  if (!std::equal(shape.begin(), shape.end(), dense.shape(), dense.shape() + dense.ndim())) {
    throw ModelError("the array does not have the tensor's shape");
  }
  double* entries = dense.mutable_data();
  const ReleasedGil released;
  for (std::size_t cell = 0; cell < tensor.nonzeros(); ++cell) {
    std::size_t at = 0;
    for (int mode = 0; mode < tensor.order(); ++mode)
      at = at * shape[mode] + tensor.index(cell, mode);
    entries[at] = tensor.values()[cell];
  }
}

}  // namespace

void bind_tensor(py::module_& module) {
  py::class_<SparseTensor>(module, "SparseTensor")
      .def(py::init(&from_columns), "columns"_a, "values"_a, "shape"_a)
      .def("fill", &fill, "dense"_a, "Writes the nonzeros into a C-ordered array of doubles.")
      .def_property_readonly("shape", &SparseTensor::shape)
      .def_property_readonly(
          "indices",
          [](const SparseTensor& self) { return read_only(self.indices(), py::cast(&self)); })
      .def_property_readonly("values", [](const SparseTensor& self) {
        return read_only(self.values(), py::cast(&self));
      });
  py::class_<TnsReader>(module, "TnsReader")
      .def(py::init<std::string>(), "file"_a)
      .def(
          "read",
          [](TnsReader& self, const py::bytes& text) {
            const std::string_view lines = text;
            without_gil([&] { self.read(lines); });
          },
          "lines"_a)
      .def(
          "finish",
          [](const TnsReader& self, const Shape& shape) {
            const auto control = make_control({}, py::none());
            return without_gil([&] { return self.finish(shape, control); });
          },
          "shape"_a);
}

}  // namespace tallynet::bindings

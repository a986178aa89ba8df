#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/stage_reference.hpp"
#include "python/native/native.hpp"

namespace cellreel::python {

nb::str textFrom(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::list textsFrom(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(textFrom(text));
  return list;
}

namespace {

void addErrors(nb::module_& module) {
  const nb::object type = nb::steal(PyErr_NewExceptionWithDoc(
      "cellreel.Error", "Bad input, or work that cannot be done. It has the command line's message.", nullptr,
      nullptr));
  module.attr("Error") = type;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* raised) {
        try {
          std::rethrow_exception(thrown);
        } catch (const nb::builtin_exception&) {
          throw;
        } catch (const std::runtime_error& error) {
          PyErr_SetObject(static_cast<PyObject*>(raised), textFrom(error.what()).ptr());
        }
      },
      type.ptr());
}

void addReference(nb::module_& module) {
  module.attr("version") = CELLREEL_VERSION;
  module.def("stages_as_json", [] { return jsonText(stagesAsJson()); });
  module.def("stage_help", [](const std::string& type) { return markdownOf(*Recipe().makeStage(type).type); });
  module.def("recipes", [] {
    nb::dict helps;
    for (const Recipe& recipe : builtInRecipes()) helps[recipe.name.c_str()] = recipe.help;
    return helps;
  });
}

}  // namespace
}  // namespace cellreel::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own signature
  using namespace cellreel::python;
  // A notebook keeps its variables to the end.
  nb::set_leak_warnings(false);
  addErrors(module);
  addReference(module);
  addMachine(module);
  addMovies(module);
  addRunning(module);
  addApplying(module);
}

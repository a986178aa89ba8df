#include "core/jobs/session/project.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/formats/demo/demo.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(cellreel::Json& json, const std::optional<T>& value) { json = cellreel::jsonOrNull(value); }
  static void from_json(const cellreel::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

namespace cellreel {
namespace {

/// Each struct lists its fields once, for both directions.
void fieldsOf(Contrast& value, const auto& field) {
  field("low", value.low);
  field("high", value.high);
}

void fieldsOf(FrameRange& value, const auto& field) {
  field("first", value.first);
  field("last", value.last);
}

void fieldsOf(Camera& value, const auto& field) {
  field("zoom", value.zoom);
  field("x", value.centreX);
  field("y", value.centreY);
}

void fieldsOf(LayerStyle& value, const auto& field) {
  field("contrast", value.contrast);
  field("gamma", value.gamma);
  field("colour_map", value.colourMap);
  field("visible", value.visible);
  field("overlay", value.overlay);
  field("opacity", value.opacity);
  field("colour_by", value.colourBy);
}

void fieldsOf(Point& value, const auto& field) {
  field("x", value.x);
  field("y", value.y);
  field("z", value.z);
}

void fieldsOf(VolumeSettings& value, const auto& field) {
  field("layout", value.layout);
  field("cursor", value.cursor);
  field("turn_deg", value.turnDeg);
  field("tilt_deg", value.tiltDeg);
  field("zoom", value.zoom);
  field("shaded", value.shaded);
  field("surfaces", value.surfaces);
  field("clipped", value.clipped);
}

void fieldsOf(ViewSettings& value, const auto& field) {
  field("frame", value.frame);
  field("range", value.range);
  field("selected_stage", value.selectedStage);
  field("pin_result", value.pinResult);
  field("composite", value.composite);
  field("layers", value.layers);
  field("overlay", value.overlay);
  field("opacity", value.opacity);
  field("split", value.split);
  field("scale_bar", value.scaleBar);
  field("time_stamp", value.timeStamp);
  field("shapes", value.shapes);
  field("numbers", value.numbers);
  field("tail_frames", value.tailFrames);
  field("camera", value.camera);
  field("volume", value.volume);
  field("fit", value.fit);
}

void fieldsOf(MovieChoice& value, const auto& field) {
  field("location", value.location);
  field("sequence", value.options.sequence);
  field("pattern", value.options.pattern);
  field("position", value.options.position);
  field("slices_as", value.options.slicesAs);
  field("stack_channels", value.options.stackChannels);
  field("stack_slices", value.options.stackSlices);
  field("channel_order", value.options.channelOrder);
  field("pixel_size_um", value.options.calibration.pixelSizeUm);
  field("z_step_um", value.options.calibration.zStepUm);
  field("opens_flat", value.options.opensFlat);
  field("frame_interval_s", value.options.calibration.frameIntervalS);
}

void fieldsOf(AxisEdit& value, const auto& field) {
  field("title", value.title);
  field("low", value.low);
  field("high", value.high);
  field("logarithmic", value.logarithmic);
}

void fieldsOf(FigureEdit& value, const auto& field) {
  field("title", value.title);
  field("x", value.x);
  field("y", value.y);
}

void fieldsOf(GroupStyle& value, const auto& field) {
  field("title", value.title);
  field("name", value.name);
  field("colour", value.colour);
}

void fieldsOf(ReportOptions& value, const auto& field) {
  field("measures", value.measures);
  field("control", value.control);
  field("positive", value.positive);
  field("normalisation", value.normalisation);
  field("direction_deg", value.directionDeg);
  field("families", value.families);
  field("paired", value.paired);
  field("cells_as", value.cellsAs);
  field("time_unit", value.timeUnit);
  field("millimetres", value.millimetres);
  field("groups", value.groups);
  field("edits", value.edits);
  field("width_mm", value.widthMm);
  field("panels", value.panels);
  field("panel_columns", value.panelColumns);
  field("panels_width_mm", value.panelsWidthMm);
  field("picture_frame", value.pictureFrame);
}

template <class T, class... Listed>
concept OneOf = (std::same_as<T, Listed> || ...);

template <class T>
concept HasFields = OneOf<T, Contrast, FrameRange, Camera, LayerStyle, Point, VolumeSettings, ViewSettings, MovieChoice,
                          AxisEdit, FigureEdit, GroupStyle, ReportOptions>;

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by argument-dependent lookup.
NLOHMANN_JSON_SERIALIZE_ENUM(OverlayStyle, {{OverlayStyle::Outline, "outline"},
                                            {OverlayStyle::Fill, "fill"},
                                            {OverlayStyle::Hidden, "hidden"}})
NLOHMANN_JSON_SERIALIZE_ENUM(VolumeLayout, {{VolumeLayout::All, "all"},
                                            {VolumeLayout::Slice, "slice"},
                                            {VolumeLayout::Rendered, "rendered"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Normalisation, {{Normalisation::None, "none"},
                                             {Normalisation::Start, "start"},
                                             {Normalisation::Control, "control"}})
NLOHMANN_JSON_SERIALIZE_ENUM(CellsAs,
                             {{CellsAs::Dots, "dots"}, {CellsAs::Boxes, "boxes"}, {CellsAs::Violins, "violins"}})
NLOHMANN_JSON_SERIALIZE_ENUM(SlicesAs,
                             {{SlicesAs::Unstated, nullptr}, {SlicesAs::Time, "time"}, {SlicesAs::Depth, "depth"}})

template <HasFields T>
void to_json(Json& json, T value) {
  fieldsOf(value, [&](const char* name, const auto& field) { json[name] = field; });
}

template <HasFields T>
void from_json(const Json& json, T& value) {
  fieldsOf(value, [&]<class Field>(const char* name, Field& field) {
    try {
      if (json.contains(name)) field = json.at(name).get<Field>();
    } catch (const Json::exception&) {
      throw InputError(fmt::format("Its '{}' has the wrong type.", name));
    }
  });
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

Json jsonOfFigures(const ReportOptions& options) {
  Json json = options;
  if (!options.conditions.empty()) json["conditions"] = options.conditions.csv();
  return json;
}

ReportOptions figuresIn(const Json& holder) {
  const Json json = holder.value("figures", Json::object());
  auto options = json.get<ReportOptions>();
  if (json.contains("conditions") && json.at("conditions").is_string())
    options.conditions = parseConditions(json.at("conditions").get<std::string>());
  for (double* width : {&options.widthMm, &options.panelsWidthMm})
    *width = clamped<double>(*width, narrowestFigureMm, widestFigureMm);
  options.panels.resize(lesser(options.panels.size(), mostPanels));
  options.panelColumns = clamped(options.panelColumns, 1, 4);
  return options;
}

/// With its full path, and that from the project.
Json storedMovie(const MovieChoice& choice, const Path& project) {
  Json json = choice;
  if (choice.location.empty() || isDemoName(choice.location)) return json;
  const Path movie = fullPath(choice.location);
  json["location"] = movie.string();
  // There is none to another drive.
  if (const Path relative = movie.lexically_relative(fullPath(project).parent_path()); !relative.empty())
    json["relative"] = relative.generic_string();
  return json;
}

MovieChoice movieAsStored(const Json& json, const Path& project) {
  MovieChoice movie = movieFromJson(json);
  const Calibration& typed = movie.options.calibration;
  if (typed.pixelSizeUm.value_or(1) <= 0 || typed.frameIntervalS.value_or(1) <= 0 || typed.zStepUm.value_or(1) <= 0)
    throw InputError("Its pixel_size_um, z_step_um and frame_interval_s must be above 0.");
  if (!json.contains("relative") || !json.at("relative").is_string()) return movie;
  const Path beside = pathFrom(fullPath(project).parent_path(), json.at("relative").get<std::string>());
  if (isThere(beside)) movie.location = beside.string();
  return movie;
}

void storeMarkup(Json& holder, const char* key, const std::map<int, Markup>& byPosition) {
  for (const auto& [position, markup] : byPosition) holder[key][std::to_string(position)] = toJson(markup);
}

std::map<int, Markup> markupIn(const Json& holder, const char* key) {
  std::map<int, Markup> byPosition;
  const Json all = holder.contains(key) ? holder.at(key) : Json::object();
  for (const auto& [position, markup] : all.items()) {
    const auto number = parseInteger(position);
    if (!all.is_object() || !number)
      throw InputError(fmt::format("Its {} must have markup under each position's number.", key));
    byPosition[*number] = markupFromJson(markup);
  }
  return byPosition;
}

}  // namespace

Project Project::at(const ExperimentMovie& member) const {
  if (member.movie.location == movie.location) return *this;
  Project other = *this;
  for (ExperimentMovie& each : other.experiment) {
    if (each.movie.location != movie.location) continue;
    each = {movie, otherPositions};
    if (!recipe.markup.empty()) each.markup[movie.options.position.value_or(0)] = recipe.markup;
  }
  other.movie = member.movie;
  other.otherPositions = member.markup;
  const auto own = other.otherPositions.extract(member.movie.options.position.value_or(0));
  other.recipe.markup = own ? own.mapped() : Markup();
  return other;
}

void saveFigureChoices(const ReportOptions& options, const Path& path) {
  writeTextFile(path, jsonText({{"version", projectVersion}, {"figures", jsonOfFigures(options)}}) + "\n");
}

ReportOptions loadFigureChoices(const Path& path) {
  const std::string text = readTextFile(path, "choices of figures", maxMetadataBytes);
  try {
    const Json json = parseJson(text);
    requireVersion(json, projectVersion);
    if (!json.contains("figures")) throw InputError("It has no figures.");
    return figuresIn(json);
  } catch (const InputError& error) {
    throw InputError(fmt::format("Cannot use the choices in {}. {}", inQuotes(path), error.what()));
  }
}

Markup Project::markupAt(int position) const {
  if (otherPositions.contains(position)) return otherPositions.at(position);
  return position == movie.options.position.value_or(0) ? recipe.markup : Markup();
}

MovieOptions optionsFor(const Recipe& recipe, MovieOptions options) {
  const auto first = std::ranges::find(recipe.stages, true, &Stage::enabled);
  options.asLabels = first != recipe.stages.end() && first->type->role == Role::ImportsNumbers &&
                     !first->type->ports.source && recipe.selection.channel.value_or(0) == 0;
  return options;
}

Json toJson(const MovieChoice& movie) {
  return movie;
}

MovieChoice movieFromJson(const Json& json) {
  auto movie = json.get<MovieChoice>();
  // What was stored before stacks opened as depth has no word on it.
  if (!json.contains("opens_flat")) movie.options.opensFlat = true;
  return movie;
}

void saveProject(const Project& project, const Path& path) {
  Json json{{"version", projectVersion},
            {"movie", storedMovie(project.movie, path)},
            {"recipe", toJson(withPathsToStore(project.recipe, path))},
            {"view", project.view},
            {"figures", jsonOfFigures(project.figures)}};
  storeMarkup(json, "other_positions", project.otherPositions);
  for (const ExperimentMovie& member : project.experiment) {
    json["experiment"].push_back(storedMovie(member.movie, path));
    storeMarkup(json["experiment"].back(), "markup", member.markup);
  }
  std::string text = jsonText(json);
  if (text.size() >= maxMetadataBytes) text = jsonText(json, -1);
  if (text.size() >= maxMetadataBytes)
    failToWrite(path, fmt::format("a project holds at most {}, and would not open again. Remove some painted strokes",
                                  formatBytes(maxMetadataBytes)));
  writeTextFile(path, text + "\n");
}

Project overridden(Project project, const MovieOptions& given) {
  MovieOptions& options = project.movie.options;
  if (given.position && project.otherPositions.contains(*given.position))
    project.recipe.markup = project.otherPositions.at(*given.position);
  else if (given.position && given.position != options.position.value_or(0) && !project.recipe.markup.empty())
    throw InputError(
        fmt::format("The project's regions and corrections belong to position {}. For position {}, open its movie, "
                    "and pass the project as the recipe.",
                    options.position.value_or(0), *given.position));
  if (given.position) options.position = given.position;
  if (given.slicesAs != SlicesAs::Unstated) options.slicesAs = given.slicesAs;
  if (!given.pattern.empty()) options.pattern = given.pattern;
  if (!given.channelOrder.empty()) options.channelOrder = given.channelOrder;
  if (given.stackChannels) options.stackChannels = given.stackChannels;
  if (given.stackSlices) options.stackSlices = given.stackSlices;
  if (given.calibration.pixelSizeUm) options.calibration.pixelSizeUm = given.calibration.pixelSizeUm;
  if (given.calibration.zStepUm) options.calibration.zStepUm = given.calibration.zStepUm;
  if (given.calibration.frameIntervalS) options.calibration.frameIntervalS = given.calibration.frameIntervalS;
  return project;
}

Project loadProject(const Path& path) {
  const std::string text = readTextFile(path, "project", maxMetadataBytes);
  try {
    const Json json = parseJson(text);
    requireVersion(json, projectVersion);
    if (!json.contains("movie") || !json.contains("recipe")) throw InputError("It needs a movie and a recipe.");
    Project project{movieAsStored(json.at("movie"), path), withPathsAsRead(recipeFromJson(json.at("recipe")), path),
                    json.value("view", Json::object()).get<ViewSettings>(), markupIn(json, "other_positions"),
                    figuresIn(json)};
    for (const Json& member : json.value("experiment", Json::array()))
      project.experiment.push_back({movieAsStored(member, path), markupIn(member, "markup")});
    return project;
  } catch (const InputError& error) {
    throw InputError(fmt::format("Cannot open the project {}. {}", inQuotes(path), error.what()));
  }
}

}  // namespace cellreel

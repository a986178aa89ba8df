#include "ui/recipe/question_form.hpp"

#include <QAbstractButton>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/units.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

QString intervalText(double seconds) {
  const TimeUnit unit = TimeUnit::suiting(seconds);
  return QString::number(seconds / unit.seconds) + " " + qt(unit.name);
}

/// The stage and the parameter that "ID.PARAM" names, if the recipe still has them.
std::optional<std::pair<int, std::string>> parameterAt(const Recipe& recipe, const std::string& setting) {
  const std::size_t dot = setting.rfind('.');
  const auto stage = recipe.indexOf(setting.substr(0, dot));
  if (dot == std::string::npos || !stage || recipe.stages[*stage].type->parameter(setting.substr(dot + 1)) == nullptr)
    return {};
  return std::pair(*stage, setting.substr(dot + 1));
}

}  // namespace

const Recipe* listedRecipeFor(const Recipe& recipe) {
  const Recipe* found = nullptr;
  for (const Recipe& builtIn : builtInRecipes())
    if (!recipe.name.empty() &&
        (builtIn.answer.withTracks == recipe.name || (found == nullptr && builtIn.name == recipe.name)))
      found = &builtIn;
  return found;
}

QuestionForm::QuestionForm(Document& document) : document_(document) {
  setLayout(column({complaint_}));
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged})
    connect(&document, change, this, &QuestionForm::refresh);
  refresh();
}

void QuestionForm::refresh() {
  const Key wanted = keyOf(document_.movie().location, document_.movie().options.sequence, document_.recipe().name,
                           jsonText(toJson(document_.recipe().answer)));
  if (std::exchange(built_, wanted) != wanted) rebuild();
  for (const auto& show : showers_) show();
}

void QuestionForm::rebuild() {
  if (fields_ != nullptr) {
    fields_->hide();
    fields_->deleteLater();
  }
  showers_.clear();
  complaint_->hide();
  form_ = new QFormLayout;
  form_->setContentsMargins({});
  form_->setVerticalSpacing(3);
  layout()->addWidget(fields_ = widgetWith(form_));
  if (!document_.hasMovie()) return;
  const Answer& answer = document_.recipe().answer;
  const MovieInfo info = document_.source().info();
  const Calibration& typed = document_.movie().options.calibration;
  if (const Recipe* listed = listedRecipeFor(document_.recipe());
      listed != nullptr && !listed->answer.withTracks.empty() && info.frames > 1)
    addTracking(*listed);
  for (const auto& [shows, setting] : answer.channels)
    if (info.channels > 1) addChannel(shows, setting);
  if (answer.needsPixelSize && (!info.calibration.pixelSizeUm || typed.pixelSizeUm))
    addCalibration(tr("Pixel size"), tr("such as 0.65 µm"), &Calibration::pixelSizeUm);
  if (info.isVolume && (!info.calibration.zStepInPixels() || typed.zStepUm))
    addCalibration(tr("z step"), tr("such as 2 µm"), &Calibration::zStepUm);
  if (!answer.needsInterval || info.frames == 1 || (info.timeOf(0) && !typed.frameIntervalS)) return;
  addCalibration(tr("Interval"), tr("such as 10 min"), &Calibration::frameIntervalS);
  if (info.allFiles().size() > 1) addPattern();
}

void QuestionForm::addTracking(const Recipe& listed) {
  QAbstractButton* tracks = checkBox(tr("Follow each cell through time"), [this, &listed](bool on) {
    document_.useRecipe(withTuningOf(document_.recipe(), on ? loadRecipe(listed.answer.withTracks) : listed));
  });
  tracks->setChecked(document_.recipe().name != listed.name);
  form_->addRow(tracks);
}

void QuestionForm::addChannel(const std::string& shows, const std::string& setting) {
  QComboBox* box = narrowChoice(tr("Channel of the %1").arg(qt(shows)));
  const MovieInfo info = document_.source().info();
  if (info.colour) box->addItem(tr("luminance"), Selection::luminance);
  for (int channel = 0; channel < info.channels; ++channel) box->addItem(channelTitle(info, channel), channel);
  box->setPlaceholderText(tr("found by itself"));
  form_->addRow(qt(shows).replace(0, 1, qt(shows).left(1).toUpper()), box);
  connect(box, &QComboBox::activated, this, [=, this] {
    const int channel = box->currentData().toInt();
    document_.edit([&](Recipe& recipe) {
      if (const auto place = parameterAt(recipe, setting))
        recipe.stages[place->first].set(place->second, channelText(channel));
      else if (setting == "channel")
        recipe.selection.channel = channel;
    });
  });
  showers_.emplace_back([=, this] {
    const auto place = parameterAt(document_.recipe(), setting);
    const std::string value = place ? document_.recipe().stages[place->first].arguments.text(place->second) : "same";
    const QVariant own = value == "same"   ? QVariant(document_.source().channel())
                         : value == "last" ? box->itemData(box->count() - 1)
                                           : QVariant(qt(value));
    box->setCurrentIndex(box->findData(own.toString(), Qt::UserRole, Qt::MatchFixedString));
    form_->setRowVisible(box, place || setting == "channel");
  });
}

void QuestionForm::addCalibration(const QString& name, const QString& example,
                                  std::optional<double> Calibration::* value) {
  auto* field = named(new QLineEdit, tr("%1 for the question").arg(name));
  field->setPlaceholderText(example);
  form_->addRow(name, field);
  connect(field, &QLineEdit::editingFinished, this, [=, this] {
    if (!field->isModified()) return;
    field->setModified(false);
    showText(complaint_, document_.calibrate(value, field->text()));
  });
  showers_.emplace_back([=, this] {
    const auto typed = document_.movie().options.calibration.*value;
    // It shows the value in use, with its unit, however and wherever that was typed.
    if (typed && (field->text().isEmpty() || field->property("shown") != *typed)) {
      field->setText(value == &Calibration::frameIntervalS ? intervalText(*typed) : QString::number(*typed) + " µm");
      field->setProperty("shown", *typed);
    }
    if (auto* label = qobject_cast<QLabel*>(form_->labelForField(field)))
      setTonedText(label, name, typed ? Tone::Normal : Tone::Warning);
  });
}

void QuestionForm::addPattern() {
  auto* field = named(new QLineEdit(qt(document_.movie().options.pattern)), tr("Times in the file names"));
  field->setPlaceholderText(tr("{any}_{hours}h{minutes}m"));
  field->setToolTip(
      tr("How the frames are named, without their ending. {days}, {hours}, {minutes} and {ms} stand for their times."));
  form_->addRow(tr("or file names"), field);
  connect(field, &QLineEdit::editingFinished, this, [=, this] {
    if (!field->isModified()) return;
    field->setModified(false);
    MovieChoice movie = document_.wantedMovie();
    movie.options.pattern = field->text().trimmed().toStdString();
    document_.openMovie(movie);
  });
}

}  // namespace cellreel::ui

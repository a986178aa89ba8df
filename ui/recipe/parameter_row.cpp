#include "ui/recipe/parameter_row.hpp"

#include <QAction>
#include <QPointer>
#include <QRegularExpression>

#include "core/base/text.hpp"
#include "core/stages/classifying.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/icons.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/recipe/expression_edit.hpp"
#include "ui/recipe/model_picker.hpp"
#include "ui/recipe/wiring_row.hpp"

namespace cellreel::ui {

ParameterRow::ParameterRow(Document& document, std::string stageId, const Parameter& parameter)
    : document_(document), stageId_(std::move(stageId)), parameter_(parameter), scale_(parameter, {}) {
  const QString name = qt(parameter.title());
  setToolTip(plainTip(qt(parameter.help + " It may be " + parameter.expectation() + ". Scripts call it " + stageId_ +
                         "." + parameter.name + ".")));
  QVBoxLayout* layout = column({}, {.margins = {0, 2, 0, 2}, .spacing = 1});
  setLayout(layout);
  if (parameter.type == ParameterType::Flag) {
    flag_ = checkBox(name, [this](bool on) { set(on); });
    controls_->addWidget(flag_, 1);
  } else if (parameter.type == ParameterType::Choice || parameter.type == ParameterType::Stage ||
             parameter.type == ParameterType::Channel || parameter.type == ParameterType::Column ||
             parameter.type == ParameterType::Class) {
    words_ = named(new QComboBox, name);
    words_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(words_, &QComboBox::textActivated, this, [this](const QString& word) {
      set(columnNames_.value(word, parameter_.type == ParameterType::Channel ? word.section(':', 0, 0) : word)
              .toStdString());
    });
    controls_->addWidget(wrappedLabel(name), 2);
    controls_->addWidget(words_, 3);
  } else if (parameter.travels && parameter.words == builtInModelNames()) {
    layout->addWidget(plainLabel(name));
    models_ = new ModelPicker(name, browseButton(), [this](const std::string& model) { set(model); });
    controls_->addWidget(models_);
  } else {
    layout->addLayout(row({{wrappedLabel(name), 1}, note_}));
    if (parameter.isNumeric())
      addNumberControls(controls_);
    else if (parameter.type == ParameterType::Expression)
      controls_->addWidget(text_ = expression_ = new ExpressionEdit);
    else
      controls_->addWidget(text_ = new QLineEdit);
    if (parameter.type == ParameterType::File) controls_->addWidget(browseButton());
    text_->setAccessibleName(name);
    connect(text_, &QLineEdit::editingFinished, this, [this] {
      if (text_->isModified()) setTyped(text_->text());
    });
  }
  if (note_->parent() == nullptr) {
    note_->setParent(this);
    note_->hide();
  }
  auto* reset = new QAction(icon("reset"), tr("Reset %1 to %2").arg(name, qt(textOf(parameter.fallback))), this);
  connect(reset, &QAction::triggered, this, [this] { set(parameter_.fallback); });
  controls_->addWidget(reset_ = named(actionButton(reset), tr("Reset %1").arg(name)));
  if (models_ != nullptr) controls_->setAlignment(reset_, Qt::AlignTop);
  layout->addLayout(controls_);
  layout->addWidget(complaint_);
  complaint_->hide();
}

void ParameterRow::offer(QAction* action) {
  controls_->insertWidget(controls_->indexOf(reset_), actionButton(action));
}

QAbstractButton* ParameterRow::browseButton() {
  return textButton(tr("Browse…"), [this] {
    askForPath(window(), PathKind::ToOpen, qt(parameter_.help), {}, {}, [row = QPointer(this)](const QString& path) {
      if (row) row->set(path.toStdString());
    });
  });
}

void ParameterRow::addNumberControls(QLayout* controls) {
  slider_ = named(new QSlider(Qt::Horizontal), tr("%1 slider").arg(qt(parameter_.title())));
  connect(slider_, &QSlider::sliderPressed, &document_, &Document::beginGesture);
  connect(slider_, &QSlider::sliderReleased, &document_, &Document::endGesture);
  connect(slider_, &QSlider::valueChanged, this, [this](int position) { set(scale_.valueAt(position)); });
  controls->addWidget(slider_);
  // Only grey values have an input that bounds them.
  const bool slides = parameter_.most < anyGrey || parameter_.unit == Unit::Grey || parameter_.least > -anyGrey;
  if (!slides) slider_->hide();
  QWidget* box = nullptr;
  if (parameter_.words.empty()) {
    box = text_ = new QLineEdit;
  } else {
    auto* choices = named(new QComboBox, tr("%1 choices").arg(qt(parameter_.title())));
    choices->addItems(qtList(parameter_.words));
    choices->setEditable(true);
    choices->setInsertPolicy(QComboBox::NoInsert);
    connect(choices, &QComboBox::textActivated, this, &ParameterRow::setTyped);
    text_ = choices->lineEdit();
    box = choices;
  }
  if (!slides) box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  if (slides) box->setFixedWidth(fontMetrics().horizontalAdvance("0.125 cell") + 16);
  controls->addWidget(box);
}

void ParameterRow::set(const Value& value) {
  showText(complaint_, {});
  if (text_ != nullptr) text_->setModified(false);
  try {
    document_.edit([&](Recipe& recipe) {
      if (const auto index = recipe.indexOf(stageId_)) recipe.stages[*index].set(parameter_.name, value);
    });
  } catch (const InputError& error) {
    showText(complaint_, error.what());
  }
  if (text_ != nullptr) text_->setText(qt(textOf(shown_)));
}

void ParameterRow::setTyped(const QString& text) {
  static const QRegularExpression length(R"(^(.*?)\s*(px|[µμu]m)[²2]?\s*$)");
  const auto match = length.match(text);
  const auto number = parseNumber(match.captured(1).toStdString());
  if (!number || !parameter_.scalesWithCells()) {
    set(text.toStdString());
    return;
  }
  const auto pixelSize = match.captured(2) == "px" ? 1 : calibration_.pixelSizeUm;
  if (!pixelSize) {
    showText(complaint_, tr("The pixel size is unknown. Enter it in the Movie panel to use µm."));
    return;
  }
  const double pixels = *number / std::pow(*pixelSize, parameter_.unit == Unit::Pixels ? 1 : 2);
  set(parameter_.type == ParameterType::Integer ? std::round(pixels) : std::round(pixels * 1000) / 1000);
}

QString ParameterRow::explain(const Value& value, std::optional<double> number) const {
  QString unit = qt(nameOf(parameter_.unit));
  if (!number) return unit;
  QString text = std::holds_alternative<double>(value) ? unit : QString("%1 %2").arg(shortNumber(*number), unit);
  if (const auto size = calibration_.pixelSizeUm; size && parameter_.scalesWithCells())
    text += parameter_.unit == Unit::Pixels ? tr(" · %1 µm").arg(shortNumber(*number * *size))
                                            : tr(" · %1 µm²").arg(shortNumber(*number * *size * *size));
  if (const auto interval = calibration_.frameIntervalS; interval && parameter_.unit == Unit::Frames)
    text += " · " + durationText(*number * *interval, *number * *interval);
  return text;
}

void ParameterRow::listWords(const Stage& stage, const BoundStage* bound) {
  QStringList words = qtList(parameter_.words);
  QString chosen = qt(textOf(shown_));
  if (const auto index = document_.recipe().indexOf(stage.id); index && parameter_.type == ParameterType::Stage)
    words << idsThatFit(document_.recipe(), *index, parameter_.name);
  if (parameter_.type == ParameterType::Channel && document_.hasMovie()) {
    const MovieInfo info = document_.source().info();
    if (!info.colour) words.removeAll("luminance");
    for (int channel = 0; channel < info.channels; ++channel) {
      words << QString("%1: %2").arg(channel).arg(qt(info.channelNames.at(channel)));
      if (shown_ == Value(1.0 * channel)) chosen = words.back();
      if (chosen == "auto" && bound != nullptr && bound->arguments.values.at(parameter_.name) == Value(1.0 * channel))
        chosen = words[words.indexOf("auto")] = "auto: " + qt(info.channelNames.at(channel));
    }
  }
  columnNames_.clear();
  for (const Column& column :
       parameter_.type == ParameterType::Column && bound != nullptr ? bound->columns : std::vector<Column>()) {
    const QString title = qt(column.shownIn({}).title);
    words << (words.contains(title) ? qt(column.name) : title);
    columnNames_[words.back()] = qt(column.name);
    if (chosen == qt(column.name)) chosen = words.back();
  }
  if (const auto taught = bound != nullptr ? bound->findings.get<stages::TaughtClasses>() : nullptr) {
    words << qtList(taught->classifier.classNames);
    if (const auto index = taught->classifier.findClass(textOf(shown_))) chosen = words[*index];
  }
  offerWords(*words_, words, chosen);
}

void ParameterRow::refresh(const Stage& stage, const BoundStage* bound, Contrast greys, bool withRare) {
  calibration_ = document_.calibration().resampled(bound != nullptr ? bound->framing.step : 1);
  const bool isVolume = document_.hasMovie() && document_.source().isVolume();
  const bool isFolded =
      parameter_.isRare && !withRare && stage.arguments.values.at(parameter_.name) == parameter_.fallback;
  setVisible(!isFolded && parameter_.appliesTo(stage.arguments) && (isVolume || parameter_.name != acrossParameter));
  shown_ = stage.arguments.values.at(parameter_.name);
  const QString text = qt(textOf(shown_));
  reset_->setEnabled(shown_ != parameter_.fallback);
  if (flag_ != nullptr) flag_->setChecked(std::get<bool>(shown_));
  if (text_ != nullptr && !text_->isModified() && text_->text() != text) text_->setText(text);
  if (expression_ != nullptr && bound != nullptr) expression_->offer(qtList(namesOf(bound->columns)));
  if (words_ != nullptr) listWords(stage, bound);
  if (models_ != nullptr) models_->refresh(textOf(shown_), bound != nullptr ? bound->findings.model : std::string());
  if (slider_ == nullptr) return;
  const Value& known =
      std::holds_alternative<double>(shown_) || bound == nullptr ? shown_ : bound->arguments.values.at(parameter_.name);
  const auto number = std::holds_alternative<double>(known) ? std::optional(std::get<double>(known)) : std::nullopt;
  note_->setText(explain(shown_, number));
  if (slider_->isSliderDown()) return;
  scale_ = {parameter_, greys};
  const QSignalBlocker quiet(slider_);
  slider_->setMaximum(scale_.steps());
  // Several positions may round to one value, and the keyboard must be able to step through them.
  if (scale_.valueAt(slider_->value()) != number) slider_->setValue(number ? scale_.positionOf(*number) : 0);
}

}  // namespace cellreel::ui

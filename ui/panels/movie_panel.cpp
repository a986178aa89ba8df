#include "ui/panels/movie_panel.hpp"

#include "core/formats/units.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

template <class Widget>
Widget* MoviePanel::addField(const QString& name, Widget* widget) {
  widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  form_->addRow(name, named(widget, name));
  return widget;
}

MoviePanel::MoviePanel(Document& document) : document_(document) {
  form_->setContentsMargins(4, 6, 6, 4);
  form_->setVerticalSpacing(4);
  form_->addRow(summary_);
  channel_ = addField(tr("Channel"), new QComboBox);
  connect(channel_, &QComboBox::activated, this, [this] {
    document_.edit([this](Recipe& recipe) { recipe.selection.channel = channel_->currentData().toInt(); });
  });
  pixelSize_ = addCalibration(tr("Pixel size, µm"), &Calibration::pixelSizeUm);
  zStep_ = addCalibration(tr("z step, µm"), &Calibration::zStepUm);
  interval_ = addCalibration(tr("Interval, s"), &Calibration::frameIntervalS);
  form_->addRow(complaint_);
  slicesAs_ = addField(tr("Planes are"), new QComboBox);
  slicesAs_->addItems({tr("as in the file"), tr("time"), tr("depth")});
  connect(slicesAs_, &QComboBox::activated, this, [this](int index) {
    reopen([=](MovieOptions& options) { options.slicesAs = static_cast<SlicesAs>(index); });
  });
  const auto stated = [](int count) { return count > 0 ? std::optional(count) : std::nullopt; };
  stackChannels_ =
      addCount(tr("Channels"), [=](MovieOptions& options, int value) { options.stackChannels = stated(value); });
  stackSlices_ = addCount(tr("Slices"), [=](MovieOptions& options, int value) { options.stackSlices = stated(value); });
  for (QSpinBox* count : {stackChannels_, stackSlices_}) {
    count->setMaximum(9999);
    count->setSpecialValueText(tr("as in the file"));
    count->setToolTip(tr("Deals the planes out again: channels fastest, then slices, then time."));
  }
  pattern_ = addField(tr("File names"), new QLineEdit);
  pattern_->setPlaceholderText(tr("as recognised"));
  pattern_->setToolTip(
      tr("How the frames are named, without their ending, such as {well}_s{field}_w{c}_z{z}_t{t}.\n{position} and "
         "{channel} stand for names, and {any} for text that does not matter."));
  connect(pattern_, &QLineEdit::editingFinished, this, [this] {
    if (pattern_->isModified())
      reopen([this](MovieOptions& options) { options.pattern = pattern_->text().trimmed().toStdString(); });
    pattern_->setModified(false);
  });
  connect(&document, &Document::movieChanged, this, &MoviePanel::showMovie);
  connect(&document, &Document::recipeChanged, this, &MoviePanel::showSelection);
  complaint_->hide();
  setEnabled(false);
}

QSpinBox* MoviePanel::addCount(const QString& name, const std::function<void(MovieOptions&, int)>& set) {
  QSpinBox* box = addField(name, new QSpinBox);
  box->setKeyboardTracking(false);
  connect(box, &QSpinBox::valueChanged, this,
          [this, set](int value) { reopen([&](MovieOptions& options) { set(options, value); }); });
  return box;
}

QLineEdit* MoviePanel::addCalibration(const QString& name, std::optional<double> Calibration::* value) {
  QLineEdit* field = addField(name, new QLineEdit);
  field->setToolTip(tr("Leave it empty to use the file's value."));
  connect(field, &QLineEdit::editingFinished, this, [=, this] {
    if (!field->isModified()) return;
    field->setModified(false);
    showText(complaint_, document_.calibrate(value, field->text()));
  });
  return field;
}

void MoviePanel::reopen(const std::function<void(MovieOptions&)>& change) {
  MovieChoice movie = document_.wantedMovie();
  change(movie.options);
  document_.openMovie(movie);
}

void MoviePanel::showMovie() {
  const MovieInfo info = document_.source().info();
  const MovieOptions& options = document_.movie().options;
  setEnabled(true);
  complaint_->hide();
  summary_->setText(tr("%1 × %2 px, %3, %4 %5")
                        .arg(info.size.width)
                        .arg(info.size.height)
                        .arg(qt(std::string(nameOf(info.sampleType))))
                        .arg(info.frames)
                        .arg(info.frames == 1 ? tr("frame") : tr("frames")));
  const std::array quiet{QSignalBlocker(stackChannels_), QSignalBlocker(stackSlices_)};
  channel_->clear();
  if (info.colour) channel_->addItem(tr("luminance"), Selection::luminance);
  for (int channel = 0; channel < info.channels; ++channel) channel_->addItem(channelTitle(info, channel), channel);
  pattern_->setText(qt(options.pattern));
  form_->setRowVisible(pattern_, info.allFiles().size() > 1 || !options.pattern.empty());
  form_->setRowVisible(zStep_, info.slices > 1);
  form_->setRowVisible(channel_, info.channels > 1);
  for (const auto& [field, value] : {std::pair{pixelSize_, &Calibration::pixelSizeUm},
                                     {zStep_, &Calibration::zStepUm},
                                     {interval_, &Calibration::frameIntervalS}}) {
    const auto known = info.calibration.*value;
    const auto typed = options.calibration.*value;
    if (!field->isModified()) field->setText(typed ? QString::number(*typed, 'g', 10) : QString());
    field->setPlaceholderText(known && !typed ? tr("%1 (file)").arg(shortNumber(*known, 5)) : tr("unknown"));
  }
  slicesAs_->setCurrentIndex(static_cast<int>(options.slicesAs));
  // Setting even the same value would wipe out what is being typed.
  for (const auto& [box, count] :
       {std::pair{stackChannels_, options.stackChannels}, {stackSlices_, options.stackSlices}})
    if (box->value() != count.value_or(0)) box->setValue(count.value_or(0));
  showSelection();
}

void MoviePanel::showSelection() {
  if (!document_.hasMovie()) return;
  channel_->setCurrentIndex(channel_->findData(document_.source().channel()));
}

}  // namespace cellreel::ui

#include "ui/timeline/timeline.hpp"

#include <QAction>

#include "ui/common/icons.hpp"
#include "ui/timeline/axis_sliders.hpp"

namespace cellreel::ui {

Timeline::Timeline(Document& document, LivePreview& preview, Player& player, Inspector& inspector)
    : document_(document), preview_(preview), player_(player) {
  QAction* play = command(tr("Play or Pause"), Qt::Key_Space, [this] { player_.setPlaying(!player_.playing()); });
  QAction* previous =
      command(tr("Previous Frame"), Qt::Key_Left, [this] { document_.setFrame(document_.frame() - 1); });
  QAction* next = command(tr("Next Frame"), Qt::Key_Right, [this] { document_.setFrame(document_.frame() + 1); });
  command(tr("First Frame"), Qt::Key_Home, [this] { document_.setFrame(0); });
  command(tr("Last Frame"), Qt::Key_End, [this] { document_.setFrame(document_.frameCount() - 1); });
  command(tr("Next Frame with a Warning"), QKeySequence("Shift+Right"), [this, &inspector] {
    const std::map<int, u32>& faults = inspector.check().faults;
    const auto later = faults.upper_bound(document_.frame());
    if (!faults.empty()) document_.setFrame((later == faults.end() ? faults.begin() : later)->first);
  });
  connect(&inspector, &Inspector::changed, this, [this, &inspector] { bar_->setCheck(inspector.check()); });
  play->setIcon(icon("play"));
  previous->setIcon(icon("previous"));
  next->setIcon(icon("next"));
  for (QLabel* label : {position_, time_, range_}) label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  range_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

  const auto timeRow = [&](QLayout* controls) {
    QWidget* part = widgetWith(controls);
    for (const auto change : {&Document::movieChanged, &Document::movieGrew})
      connect(&document, change, part, [this, part] { part->setVisible(document_.frameCount() > 1); });
    return part;
  };
  QLayout* stepping = row({actionButton(previous), actionButton(play), actionButton(next), bar_, position_, time_});
  setLayout(column({timeRow(stepping), makeAxisSliders(*this, document, preview), timeRow(makePlaybackRow())},
                   {.margins = {6, 2, 8, 2}, .spacing = 2}));
  setEnabled(false);

  connect(bar_, &FrameBar::valueChanged, &document, &Document::setFrame);
  for (const auto change : {&Document::movieChanged, &Document::movieGrew})
    connect(&document, change, this, [this] {
      setEnabled(true);
      const QSignalBlocker quiet(bar_);
      bar_->setMaximum(document_.frameCount() - 1);
      position_->setFixedWidth(fontMetrics().horizontalAdvance(QString("%1 / %1").arg(bar_->maximum())) + 8);
      time_->setVisible(document_.clock().timed());
      time_->setFixedWidth(fontMetrics().horizontalAdvance(document_.clock().text(bar_->maximum())) + 20);
      showFrame(document_.frame());
      showRange();
    });
  // In playback the bar moves with the picture, which saves a screen update for each frame.
  connect(&document, &Document::frameChanged, this, [this] {
    if (!player_.playing()) showFrame(document_.frame());
  });
  connect(&preview, &LivePreview::pictureChanged, this, [this] { showFrame(document_.frame()); });
  connect(&preview, &LivePreview::ticked, this, &Timeline::showRange);
  connect(&document, &Document::viewChanged, this, &Timeline::showRange);
  connect(&player, &Player::playingChanged, this,
          [this, play] { play->setIcon(icon(player_.playing() ? "pause" : "play")); });
}

QAction* Timeline::command(const QString& text, const QKeySequence& key, const std::function<void()>& run) {
  QAction* action = addAction(text, key, this, run);
  if (!key.isEmpty()) action->setToolTip(QString("%1 (%2)").arg(text, key.toString(QKeySequence::NativeText)));
  return action;
}

QLayout* Timeline::makePlaybackRow() {
  Player::Settings& settings = player_.settings();
  QSpinBox* rate = numberBox(tr("Playback rate"), static_cast<int>(settings.framesPerSecond), 1, 1000, tr(" fps"));
  connect(rate, &QSpinBox::valueChanged, this, [&settings](int value) { settings.framesPerSecond = value; });
  auto* pace = named(new QComboBox, tr("When the recipe is slower"));
  pace->addItems({tr("Every frame"), tr("Hold the rate")});
  pace->setToolTip(tr("When the recipe is slower than the rate: show every frame, or skip frames."));
  connect(pace, &QComboBox::currentIndexChanged, this, [&settings](int index) { settings.everyFrame = index == 0; });
  QAbstractButton* loop = checkBox(tr("Loop"), [&settings](bool on) { settings.loop = on; });
  loop->setChecked(settings.loop);

  const auto setRange = [this](int first, int last) {
    document_.changeView([=](ViewSettings& view) { view.range = FrameRange{first, last}; });
  };
  QAction* start = command(tr("Start the Range Here"), Qt::Key_I, [=, this] {
    setRange(document_.frame(),
             document_.range().last < document_.frame() ? document_.frameCount() : document_.range().last);
  });
  QAction* end = command(tr("End the Range Here"), Qt::Key_O, [=, this] {
    setRange(document_.range().first > document_.frame() ? 0 : document_.range().first, document_.frame());
  });
  wholeMovie_ = command(tr("Use the Whole Movie"), {}, [=, this] { setRange(0, document_.frameCount()); });
  start->setIconText(tr("Start"));
  end->setIconText(tr("End"));
  wholeMovie_->setIconText(tr("All"));
  range_->setToolTip(tr("The frames that are played and exported"));
  return row({rate, pace, loop, {range_, 1}, actionButton(start), actionButton(end), actionButton(wholeMovie_)},
             {.spacing = 3});
}

void Timeline::showFrame(int frame) {
  const QSignalBlocker quiet(bar_);
  bar_->setValue(frame);
  position_->setText(QString("%1 / %2").arg(frame).arg(bar_->maximum()));
  time_->setText(document_.clock().text(frame));
}

void Timeline::showRange() {
  const FrameRange range = document_.range();
  bar_->setMarks(range, preview_.readyFrames());
  std::vector<int> stimuli;
  for (const Clock& clock = document_.clock(); const double time : clock.stimuli())
    stimuli.push_back(clock.frameNearest(time / clock.secondsPerUnit()));
  bar_->setStimuli(stimuli);
  range_->setText(fontMetrics().elidedText(tr("Range: %1").arg(document_.clock().text(range.first, range.last)),
                                           Qt::ElideLeft, range_->width()));
  wholeMovie_->setEnabled(document_.view().range.has_value());
}

}  // namespace cellreel::ui

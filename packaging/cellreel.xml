<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-cellreel-project">
    <comment>Cellreel project</comment>
    <icon name="cellreel"/>
    <glob pattern="*.cellreel"/>
  </mime-type>
  <mime-type type="image/x-nikon-nd2"><comment>Nikon ND2 movie</comment><glob pattern="*.nd2"/></mime-type>
  <mime-type type="image/x-zeiss-czi"><comment>Zeiss CZI movie</comment><glob pattern="*.czi"/></mime-type>
  <mime-type type="image/x-leica-lif"><comment>Leica LIF movie</comment><glob pattern="*.lif"/></mime-type>
</mime-info>

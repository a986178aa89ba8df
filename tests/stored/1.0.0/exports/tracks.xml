<?xml version="1.0" encoding="UTF-8"?>
<TrackMate version="7.10.2">
<Log>Tracked by Cellreel 1.0.0</Log>
<Model spatialunits="micrometer" timeunits="second">
<FeatureDeclarations>
<SpotFeatures>
<Feature feature="QUALITY" name="Quality" shortname="Quality" dimension="QUALITY" isint="false"/>
<Feature feature="POSITION_X" name="X" shortname="X" dimension="POSITION" isint="false"/>
<Feature feature="POSITION_Y" name="Y" shortname="Y" dimension="POSITION" isint="false"/>
<Feature feature="POSITION_Z" name="Z" shortname="Z" dimension="POSITION" isint="false"/>
<Feature feature="POSITION_T" name="T" shortname="T" dimension="TIME" isint="false"/>
<Feature feature="FRAME" name="Frame" shortname="Frame" dimension="NONE" isint="true"/>
<Feature feature="RADIUS" name="Radius" shortname="Radius" dimension="LENGTH" isint="false"/>
<Feature feature="VISIBILITY" name="Visibility" shortname="Visibility" dimension="NONE" isint="true"/>
<Feature feature="CELLREEL_LABEL" name="Label" shortname="Label" dimension="NONE" isint="true"/>
</SpotFeatures>
<EdgeFeatures>
<Feature feature="SPOT_SOURCE_ID" name="Source spot ID" shortname="Source spot ID" dimension="NONE" isint="true"/>
<Feature feature="SPOT_TARGET_ID" name="Target spot ID" shortname="Target spot ID" dimension="NONE" isint="true"/>
<Feature feature="LINK_COST" name="Edge cost" shortname="Edge cost" dimension="COST" isint="false"/>
<Feature feature="LINK_DOUBT" name="Doubt" shortname="Doubt" dimension="NONE" isint="false"/>
</EdgeFeatures>
<TrackFeatures>
<Feature feature="TRACK_INDEX" name="Track index" shortname="Track index" dimension="NONE" isint="true"/>
<Feature feature="TRACK_ID" name="Track ID" shortname="Track ID" dimension="NONE" isint="true"/>
</TrackFeatures>
</FeatureDeclarations>
<AllSpots nspots="23">
<SpotsInFrame frame="0">
<Spot ID="0" name="1" CELLREEL_LABEL="1" QUALITY="1" VISIBILITY="1" FRAME="0" POSITION_T="0" POSITION_X="6" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="1" name="2" CELLREEL_LABEL="2" QUALITY="1" VISIBILITY="1" FRAME="0" POSITION_T="0" POSITION_X="17" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="2" name="3" CELLREEL_LABEL="3" QUALITY="1" VISIBILITY="1" FRAME="0" POSITION_T="0" POSITION_X="28" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="3" name="4" CELLREEL_LABEL="4" QUALITY="1" VISIBILITY="1" FRAME="0" POSITION_T="0" POSITION_X="6" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="4" name="5" CELLREEL_LABEL="5" QUALITY="1" VISIBILITY="1" FRAME="0" POSITION_T="0" POSITION_X="17" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="5" name="6" CELLREEL_LABEL="6" QUALITY="1" VISIBILITY="1" FRAME="0" POSITION_T="0" POSITION_X="28" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
</SpotsInFrame>
<SpotsInFrame frame="1">
<Spot ID="6" name="1" CELLREEL_LABEL="1" QUALITY="1" VISIBILITY="1" FRAME="1" POSITION_T="60" POSITION_X="6.5" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="7" name="2" CELLREEL_LABEL="2" QUALITY="1" VISIBILITY="1" FRAME="1" POSITION_T="60" POSITION_X="17.5" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="8" name="3" CELLREEL_LABEL="3" QUALITY="1" VISIBILITY="1" FRAME="1" POSITION_T="60" POSITION_X="28.5" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="9" name="4" CELLREEL_LABEL="4" QUALITY="1" VISIBILITY="1" FRAME="1" POSITION_T="60" POSITION_X="6.5" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="10" name="5" CELLREEL_LABEL="5" QUALITY="1" VISIBILITY="1" FRAME="1" POSITION_T="60" POSITION_X="17.5" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="11" name="6" CELLREEL_LABEL="6" QUALITY="1" VISIBILITY="1" FRAME="1" POSITION_T="60" POSITION_X="28.5" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
</SpotsInFrame>
<SpotsInFrame frame="2">
<Spot ID="12" name="1" CELLREEL_LABEL="1" QUALITY="1" VISIBILITY="1" FRAME="2" POSITION_T="120" POSITION_X="7" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="13" name="2" CELLREEL_LABEL="2" QUALITY="1" VISIBILITY="1" FRAME="2" POSITION_T="120" POSITION_X="18" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="14" name="3" CELLREEL_LABEL="3" QUALITY="1" VISIBILITY="1" FRAME="2" POSITION_T="120" POSITION_X="29" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="15" name="4" CELLREEL_LABEL="4" QUALITY="1" VISIBILITY="1" FRAME="2" POSITION_T="120" POSITION_X="7" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="16" name="5" CELLREEL_LABEL="5" QUALITY="1" VISIBILITY="1" FRAME="2" POSITION_T="120" POSITION_X="18" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="17" name="6" CELLREEL_LABEL="6" QUALITY="1" VISIBILITY="1" FRAME="2" POSITION_T="120" POSITION_X="29" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
</SpotsInFrame>
<SpotsInFrame frame="3">
<Spot ID="18" name="2" CELLREEL_LABEL="2" QUALITY="1" VISIBILITY="1" FRAME="3" POSITION_T="180" POSITION_X="18.5" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="19" name="3" CELLREEL_LABEL="3" QUALITY="1" VISIBILITY="1" FRAME="3" POSITION_T="180" POSITION_X="29.5" POSITION_Y="6.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="20" name="4" CELLREEL_LABEL="4" QUALITY="1" VISIBILITY="1" FRAME="3" POSITION_T="180" POSITION_X="7.5" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="21" name="5" CELLREEL_LABEL="5" QUALITY="1" VISIBILITY="1" FRAME="3" POSITION_T="180" POSITION_X="18.5" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
<Spot ID="22" name="6" CELLREEL_LABEL="6" QUALITY="1" VISIBILITY="1" FRAME="3" POSITION_T="180" POSITION_X="29.5" POSITION_Y="17.5" POSITION_Z="5.5" RADIUS="3.419600726612775" ROI_N_POINTS="0"></Spot>
</SpotsInFrame>
</AllSpots>
<AllTracks>
<Track name="Track_1" TRACK_ID="1" TRACK_INDEX="0">
<Edge SPOT_SOURCE_ID="0" SPOT_TARGET_ID="6" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="6" SPOT_TARGET_ID="12" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
</Track>
<Track name="Track_2" TRACK_ID="2" TRACK_INDEX="1">
<Edge SPOT_SOURCE_ID="1" SPOT_TARGET_ID="7" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="7" SPOT_TARGET_ID="13" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="13" SPOT_TARGET_ID="18" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
</Track>
<Track name="Track_3" TRACK_ID="3" TRACK_INDEX="2">
<Edge SPOT_SOURCE_ID="2" SPOT_TARGET_ID="8" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="8" SPOT_TARGET_ID="14" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="14" SPOT_TARGET_ID="19" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
</Track>
<Track name="Track_4" TRACK_ID="4" TRACK_INDEX="3">
<Edge SPOT_SOURCE_ID="3" SPOT_TARGET_ID="9" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="9" SPOT_TARGET_ID="15" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="15" SPOT_TARGET_ID="20" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
</Track>
<Track name="Track_5" TRACK_ID="5" TRACK_INDEX="4">
<Edge SPOT_SOURCE_ID="4" SPOT_TARGET_ID="10" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="10" SPOT_TARGET_ID="16" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="16" SPOT_TARGET_ID="21" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
</Track>
<Track name="Track_6" TRACK_ID="6" TRACK_INDEX="5">
<Edge SPOT_SOURCE_ID="5" SPOT_TARGET_ID="11" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="11" SPOT_TARGET_ID="17" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
<Edge SPOT_SOURCE_ID="17" SPOT_TARGET_ID="22" LINK_COST="0.0001" LINK_DOUBT="0.0001"/>
</Track>
</AllTracks>
<FilteredTracks>
<TrackID TRACK_ID="1"/>
<TrackID TRACK_ID="2"/>
<TrackID TRACK_ID="3"/>
<TrackID TRACK_ID="4"/>
<TrackID TRACK_ID="5"/>
<TrackID TRACK_ID="6"/>
</FilteredTracks>
</Model>
<Settings>
<ImageData width="72" height="48" nslices="12" nframes="4" pixelwidth="0.5" pixelheight="0.5" voxeldepth="1" timeinterval="60" filename="stack.ome.tif" folder="/lab/" />
<BasicSettings xstart="0" xend="71" ystart="0" yend="47" zstart="0" zend="0" tstart="0" tend="3" />
<DetectorSettings RADIUS="2.5" DETECTOR_NAME="MANUAL_DETECTOR" />
<InitialSpotFilter value="0" feature="QUALITY" isabove="true" />
<SpotFilterCollection />
<TrackerSettings TRACKER_NAME="MANUAL_TRACKER" />
<TrackFilterCollection />
<AnalyzerCollection>
<SpotAnalyzers />
<EdgeAnalyzers />
<TrackAnalyzers />
</AnalyzerCollection>
</Settings>
<GUIState state="ConfigureViews"/>
</TrackMate>

package io.rocecm.capture.mpa;

/** A frame's place in the capture. {@code nanos} is 0 if the capture has no times. */
public record Moment(long frame, long nanos) {}

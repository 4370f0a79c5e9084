package io.rocecm.capture.analysis.roce;

/**
 * A field of a REQ or REP that Linux objects to.
 *
 * @param rule the same text for every message that breaks it
 * @param found what the message has instead
 */
record Fault(String rule, String found) {}

package io.rocecm.ernic.model;

import io.rocecm.ernic.SlotFormat;

/** The answers that this model gives where those of the hardware are not known. {@link ErnicModel.Builder} explains them. */
record Habits(
        SlotFormat slotFormat,
        boolean qp1Completions,
        boolean fillsEverySlot,
        boolean wrapsToZero,
        boolean anyLength) {}

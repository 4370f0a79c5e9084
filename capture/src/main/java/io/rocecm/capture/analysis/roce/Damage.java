package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.packet.IcrcState;
import io.rocecm.capture.packet.Packet;
import org.jspecify.annotations.Nullable;

/** Why a receiver drops a packet before it looks at the content. */
enum Damage {
    ICRC("a bad ICRC"),
    HEADER("a bad header");

    final String text;

    Damage(String text) {
        this.text = text;
    }

    static @Nullable Damage of(Packet packet) {
        if (packet.icrcState() == IcrcState.BAD) {
            return ICRC;
        }
        return packet.hasDefects() ? HEADER : null;
    }
}

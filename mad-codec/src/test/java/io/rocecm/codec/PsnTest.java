package io.rocecm.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.internal.Psn;
import org.junit.jupiter.api.Test;

class PsnTest {
    @Test
    void sumsWrapInBothDirections() {
        assertThat(Psn.plus(0xFF_FFFF, 2)).isOne();
        assertThat(Psn.plus(0, -1)).isEqualTo(0xFF_FFFF);
    }

    @Test
    void theShorterWayRoundSaysWhichIsAhead() {
        assertThat(Psn.ahead(1, 0xFF_FFFF)).isEqualTo(2);
        assertThat(Psn.ahead(0xFF_FFFF, 1)).isEqualTo(-2);
        assertThat(Psn.ahead(0x7F_FFFF, 0)).isEqualTo(0x7F_FFFF);
        assertThat(Psn.ahead(0x80_0000, 0)).isEqualTo(-0x80_0000);
    }
}

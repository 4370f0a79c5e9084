package io.rocecm.codec;

import static io.rocecm.codec.Samples.hex;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.internal.HeaderBits;
import io.rocecm.codec.internal.HeaderWalk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeaderWalkTest {
    /** The lengths and offsets are those of RFC 8200. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            none,                17, 1100 0000 0000 0000,                       0,  17, false, false
            hop by hop,           0, 1100 0000 0000 0000,                       8,  17, false, false
            routing of 16 bytes, 43, 1101 0000 0000 0000 0000 0000 0000 0000,  16,  17, false, false
            two in a row,        60, 2b00 0101 0000 0000 8400 0000 0000 0000,  16, 132, false, false
            longer than we have, 60, 1180 0000 0000 0000,                    1032,  17, false, false
            cut short,           60, 1100 0000 0000 00,                         0,  60, false, false
            first fragment,      44, 3c00 0001 0000 0007 1100 0000 0000 0000,  16,  17, true,  false
            fragment at 8,       44, 3c00 0008 0000 0007 1100 0000 0000 0000,   8,  60, true,  true
            fragment at 256,     44, 1100 0100 0000 0007,                       8,  17, true,  true
            """)
    void passesTheExtensionsOfIpv6(
            String name, int first, String extensions, int passed, int next, boolean fragment, boolean later) {
        byte[] bytes = hex("6000 0000 0100 %02x40".formatted(first) + "00".repeat(32) + extensions);
        HeaderWalk walk = new HeaderWalk(bytes, 0, bytes.length);
        assertThat(walk.ipv6()).isTrue();
        walk.ipv6Extensions();

        assertThat(walk.at() - 40).isEqualTo(passed);
        assertThat(walk.next()).isEqualTo(next);
        assertThat(walk.isFragment()).isEqualTo(fragment);
        assertThat(walk.isLaterFragment()).isEqualTo(later);
    }

    @Test
    void countsTheTags() {
        byte[] bytes = hex("0005 8100 0007 0800");
        HeaderWalk walk = new HeaderWalk(bytes, 0, bytes.length);

        assertThat(walk.tags(0x88A8)).isTrue();
        assertThat(walk.tagCount()).isEqualTo(2);
        assertThat(walk.next()).isEqualTo(0x0800);
    }

    @Test
    void readsEightBytesWithoutTheirSigns() {
        assertThat(HeaderBits.int64(hex("ee 0123 4567 89ab cdef"), 1)).isEqualTo(0x0123_4567_89AB_CDEFL);
    }
}

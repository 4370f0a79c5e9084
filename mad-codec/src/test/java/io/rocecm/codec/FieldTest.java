package io.rocecm.codec;

import static io.rocecm.codec.Samples.hex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.nvme.NvmeAccept;
import java.nio.ByteOrder;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fields, formats and layouts, as someone who defines a header of their own meets them. */
class FieldTest {
    @ParameterizedTest
    @CsvSource({"-1, 1, true", "0, 0, true", "1, 64, true", "0, 65, true", "4, 8, false", "0, 12, false"})
    void aFieldIsWholeBytesOrABigEndianNumber(int position, int width, boolean bigEndian) {
        ByteOrder order = bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;

        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Field("mine", "x", position, width, order, Format.HEX))
                .withMessage("mine x cannot be " + width + " bits at bit " + position);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 1, 0, ff 7fffffffffffffffff",
        "7, 2, 1, ff feffffffffffffffff",
        "12, 12, 0x123, ff fff123ffffffffffff",
        "9, 63, 5, ff ff8000000000000005",
        "8, 64, 0x0102030405060708, ff ff0102030405060708"
    })
    void aWriteTouchesOnlyItsOwnBits(int position, int width, long value, String expected) {
        Field field = field(position, width, Format.HEX);
        byte[] bytes = hex("ff".repeat(10));
        field.write(bytes, 1, value);

        assertThat(bytes).isEqualTo(hex(expected));
        assertThat(field.read(bytes, 1)).isEqualTo(value);
    }

    @Test
    void bytesAreFilledUpWithZeros() {
        byte[] bytes = hex("ff".repeat(8));
        field(16, 32, Format.BYTES).writeBytes(bytes, 1, hex("01"));

        assertThat(bytes).isEqualTo(hex("ffffff 01000000 ff"));
    }

    @Test
    void numbersAndBytesAreNotMixedUp() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> field(0, 12, Format.HEX).writeBytes(new byte[2], 0, new byte[2]))
                .withMessage("mine x is a number of 12 bits, not bytes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> field(0, 72, Format.BYTES).write(new byte[9], 0, 1))
                .withMessage("mine x is 9 bytes, not a number");
    }

    @ParameterizedTest
    @CsvSource({
        "0100000000000000, 0100000000000000",
        "010000000000000000, 01 + 8 zero bytes",
        "0000000000000000, 8 zero bytes"
    })
    void eightZerosAtTheEndAreCounted(String bytes, String shown) {
        assertThat(field(0, bytes.length() * 4, Format.BYTES).show(hex(bytes), 0))
                .isEqualTo(shown);
    }

    @Test
    void aCodeWithoutANameIsReserved() {
        Field field = field(0, 8, Format.names("off", "on"));

        assertThat(List.of(0, 1, 2))
                .map(at -> field.show(hex("000102"), at))
                .containsExactly("0 (off)", "1 (on)", "2 (reserved)");
    }

    @Test
    void theGapsOfALayoutAreItsReservedFields() {
        Layout.Builder builder = Layout.builder("mine", 20);
        builder.bits("second", 9, 0, 16, Format.DECIMAL);
        builder.bits("first", 0, 3, 5, Format.DECIMAL);
        Layout layout = builder.build();

        assertThat(layout.reserved())
                .map(field -> field.show(new byte[20], 0))
                .containsExactly("0x0", "0x0000000000000000", "9 zero bytes");
        assertThat(layout.allFields())
                .map(Field::name)
                .containsExactly("reserved@0.0", "first", "reserved@1.0", "second", "reserved@11.0");
    }

    @Test
    void anIncludedLayoutBringsItsFieldsUnderAPrefix() {
        Layout.Builder builder = Layout.builder("mine", 11);
        builder.bytes("tag", 0, 3);
        Field whole = builder.include("inner", 3, Deth.LAYOUT);

        assertThat(List.of(whole.offset(), whole.length())).containsExactly(3, 8);
        assertThat(builder.build().fields())
                .map(field -> field.name() + " " + field.offset() + "+" + field.length())
                .containsExactly("tag 0+3", "inner.queueKey 3+4", "inner.sourceQp 8+3");
    }

    @Test
    void aViewRefusesTheFieldsOfAnother() {
        Rep rep = Rep.builder().build();
        List<ThrowingCallable> uses = List.of(
                () -> rep.get(Req.PRIVATE_DATA),
                () -> rep.getBytes(Req.PRIVATE_DATA),
                () -> rep.show(Req.PRIVATE_DATA),
                () -> rep.toBuilder().set(Req.PRIVATE_DATA, new byte[1]));

        assertThat(uses)
                .allSatisfy(use -> assertThatIllegalArgumentException()
                        .isThrownBy(use)
                        .withMessage("REQ privateData is not a field of REP"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> rep.diff(Req.builder().build()))
                .withMessage("cannot compare REP with REQ field by field");
    }

    @Test
    void longReservedRunsArePrintedOnlyWhenSet() {
        byte[] bytes = new byte[NvmeAccept.SIZE];
        NvmeAccept blank = NvmeAccept.decode(bytes).orElseThrow();
        bytes[4] = 1;

        assertThat(blank.toString()).doesNotContain("reserved");
        assertThat(NvmeAccept.decode(bytes).orElseThrow())
                .doesNotHaveSameHashCodeAs(blank)
                .asString()
                .endsWith("reserved@4.0=01 + 27 zero bytes]");
    }

    private static Field field(int position, int width, Format format) {
        return new Field("mine", "x", position, width, ByteOrder.BIG_ENDIAN, format);
    }
}

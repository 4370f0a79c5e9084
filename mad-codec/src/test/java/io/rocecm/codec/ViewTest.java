package io.rocecm.codec;

import static io.rocecm.codec.Samples.hex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.Subject;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ViewTest {
    @Test
    void settersNameTheFieldTheValueAndTheRange() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Req.builder().localQpn(1 << 24))
                .withMessage("REQ localQpn must be 0 to 16777215, not 16777216");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Req.builder().retryCount(-1))
                .withMessage("REQ retryCount must be 0 to 7, not -1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Req.builder().set(Req.LOCAL_COMM_ID, 1L << 32))
                .withMessage("REQ localCommId must be 0 to 4294967295, not 4294967296");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rep.builder().privateData(new byte[197]))
                .withMessage("REP privateData holds 0 to 196 bytes, not 197");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rep.builder().vendorId(-1))
                .withMessage("ECE vendorId must be 0 to 16777215, not -1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rep.builder().set(Req.LOCAL_QPN, 1))
                .withMessage("REQ localQpn is not a field of REP");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rep.builder().build().get(Rep.PRIVATE_DATA))
                .withMessage("REP privateData is 196 bytes, not a number");
    }

    @Test
    void shorterPrivateDataClearsTheRestAndLeavesEarlierValuesAlone() {
        Rtu.Builder builder = Rtu.builder().privateData(hex("010203"));
        Rtu first = builder.build();

        assertThat(builder.privateData(hex("09")).build().privateData()).isEqualTo(Arrays.copyOf(hex("09"), 224));
        assertThat(first.privateData()).startsWith(hex("010203"));
    }

    @Test
    void fieldsAreFoundByNameAndReadInPlace() {
        Field hopLimit = Req.LAYOUT.field("primaryPath.hopLimit").orElseThrow();
        Req req = Req.builder().set(hopLimit, 9).build();

        assertThat(req.primaryPath().hopLimit()).isEqualTo(9);
        assertThat(hopLimit.read(Mad.of(1, req).toBytes(), MadHeader.SIZE)).isEqualTo(9);
        assertThat(Req.LAYOUT.field("hopLimit")).isEmpty();
    }

    @Test
    @Tag("sweep")
    void everyBitBelongsToExactlyOneFieldOfTheDiff() {
        for (MessageType type : MessageType.values()) {
            Mad mad = Mad.of(1, type.builder().build());
            for (int bit = 0; bit < CmMessage.SIZE * 8; bit++) {
                byte[] bytes = mad.toBytes();
                bytes[MadHeader.SIZE + bit / 8] ^= (byte) (0x80 >> bit % 8);
                Mad changed = Mad.decode(bytes).orElseThrow();
                List<Difference> differences = mad.diff(changed);

                assertThat(changed).isNotEqualTo(mad);
                assertThat(differences).hasSize(1);
                Field field = differences.get(0).field();
                assertThat(bit).isBetween(field.position(), field.position() + field.width() - 1);
            }
        }
    }

    @Test
    void printsUnitsWordsAndReservedBitsThatAreSet() {
        Mra mra = Mra.builder()
                .localCommId(-2)
                .subject(Subject.OTHER)
                .serviceTimeout(24)
                .privateData(hex("cafe"))
                .build();
        Mra odd = mra.toBuilder()
                .set(Mra.LAYOUT.field("reserved@8.2").orElseThrow(), 5)
                .build();

        assertThat(mra)
                .hasToString(
                        "MRA[localCommId=0xfffffffe, remoteCommId=0x00000000, subject=2 (LAP), serviceTimeout=24 (68.7 s),"
                                + " privateData=cafe + 220 zero bytes]");
        assertThat(odd.describe())
                .startsWith("MRA\n  localCommId: 0xfffffffe\n")
                .contains("\n  reserved@8.2: 0x05\n");
        assertThat(mra.diff(odd)).hasToString("[MRA reserved@8.2: 0x00 -> 0x05]");
    }

    @Test
    void messagesOfDifferentTypesDifferEvenWithTheSameBytes() {
        assertThat((View) Rtu.builder().build()).isNotEqualTo(Drep.builder().build());
        assertThat(Mad.of(1, Rtu.builder().build())
                        .diff(Mad.of(1, Drep.builder().build())))
                .hasToString("[MAD attributeId: 0x0014 (RTU) -> 0x0016 (DREP)]");
    }

    @Test
    void aLayoutRefusesOverlappingFields() {
        Layout.Builder builder = Layout.builder("mine", 2);
        builder.bits("first", 0, 0, 9, Format.HEX);
        builder.bits("second", 1, 0, 8, Format.HEX);

        assertThatIllegalArgumentException().isThrownBy(builder::build).withMessageContaining("overlap");
    }
}

package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.interop.Role.Ends;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each way that a request to or from Linux can turn out. */
class HandshakeIT {
    private static final String REQUEST_DATA = countFrom(1, 56);
    private static final String REPLY_DATA = countFrom(57, 196);
    private static final String REJECT_DATA = countFrom(101, 148);

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void ourClientExchangesFullLengthPrivateData() {
        Ends ends = Role.CLIENT.start(lab, "--data " + REQUEST_DATA, "-x " + REPLY_DATA);

        assertThat(ends.linux().await("CONNECT_REQUEST").text("data")).isEqualTo(REQUEST_DATA);
        assertThat(ends.ours().await("established").text("privateData")).isEqualTo(REPLY_DATA);
    }

    @Test
    void ourServerExchangesFullLengthPrivateData() {
        Ends ends = Role.SERVER.start(lab, "--data " + REPLY_DATA, "-x " + REQUEST_DATA);

        assertThat(ends.ours().await("request").text("privateData")).isEqualTo(REQUEST_DATA);
        assertThat(ends.linux().await("ESTABLISHED").text("data")).isEqualTo(REPLY_DATA);
    }

    @Test
    void linuxRejectsUsWithPrivateData() {
        Program ours = Role.CLIENT.start(lab, "", "-r -x " + REJECT_DATA).ours();

        Event rejected = ours.await("rejected");
        assertThat(rejected.number("reason")).isEqualTo(28);
        assertThat(rejected.text("privateData")).isEqualTo(REJECT_DATA);
        assertThat(ours.awaitExit()).isOne();
    }

    @Test
    void weRejectLinuxWithPrivateData() {
        Ends ends = Role.SERVER.start(lab, "--count 1 --reject --data " + REJECT_DATA, "");

        Event rejected = ends.linux().await("REJECTED");
        assertThat(rejected.number("status")).isEqualTo(28);
        assertThat(rejected.text("data")).isEqualTo(REJECT_DATA);
        ends.ours().awaitSuccess();
    }

    @Test
    void linuxHasNoListener() {
        int port = Lab.freshPort();
        Program ours = lab.connect(Lab.LINUX, port, "");

        Event rejected = ours.await("rejected");
        assertThat(rejected.number("reason")).isEqualTo(8);
        assertThat(rejected.text("text")).contains("nothing listens on " + Lab.address(Lab.LINUX, port));
        assertThat(ours.awaitExit()).isOne();
    }

    @Test
    void weHaveNoListenerOnThatPort() {
        lab.listen(Lab.US, Lab.freshPort(), "");

        assertThat(lab.linuxConnect(Lab.US, Lab.freshPort(), "")
                        .await("REJECTED")
                        .number("status"))
                .isEqualTo(8);
    }

    @Test
    void weRefuseAnMtuAboveOursAndNameBoth() {
        Ends ends = Role.SERVER.start(lab, "--mtu 512", "");

        assertThat(ends.linux().await("REJECTED").number("status")).isEqualTo(26);
        assertThat(ends.ours().await("rejected").text("text")).contains("1024", "512");
    }

    @Test
    void weRefuseADatagramService() {
        Program linux = Role.SERVER.start(lab, "", "-u").linux();

        // The SIDR_REP's status. Silence would give -110.
        assertThat(linux.await("UNREACHABLE").number("status")).isOne();
    }

    @Test
    void linuxsMraKeepsUsWaitingPastOurRetries() {
        // Without the MRA we would give up after three waits of 1.6 s.
        Ends ends = Role.CLIENT.start(lab, "--response-timeout 1s --cm-retries 2 --counters", "-d 5500 -h 0");

        QueuePairIT.assertMirrored(
                ends.ours().await("established"), ends.linux().await("QP"));
        assertThat(ends.ours().await("counters").number("counters/received.mra"))
                .isPositive();
    }

    @Test
    void ourMraStopsLinuxRepeatingItsRequest(@TempDir Path folder) {
        // Without the MRA Linux would repeat the REQ after 4.6 s.
        Recording wire = lab.recordRoce(folder.resolve("wire.pcap"));
        Ends ends = Role.SERVER.start(lab, "--delay 5500ms", "");

        QueuePairIT.assertMirrored(
                ends.ours().await("established"), ends.linux().await("QP"));
        List<MessageType> messages = lab.messages(wire.stop());
        assertThat(messages).containsSubsequence(MessageType.REQ, MessageType.MRA, MessageType.REP, MessageType.RTU);
        assertThat(messages.subList(messages.indexOf(MessageType.MRA), messages.size()))
                .doesNotContain(MessageType.REQ);
    }

    @Test
    void linuxFindsTheRequestThatWeWithdraw() {
        // With no REP we never learn Linux's comm id, so it has to go by our GUID.
        lab.loseOneIn(1, Loss.From.LINUX, MessageType.REP);
        Ends ends = Role.CLIENT.start(lab, "", "");
        ends.linux().await("CONNECT_REQUEST");

        ends.ours().terminate();

        assertThat(ends.linux().await("REJECTED").number("status")).isEqualTo(4);
    }

    @Test
    void weFindTheRequestThatLinuxWithdraws() {
        Ends ends = Role.SERVER.start(lab, "--delay 10m", "");
        ends.ours().await("request");

        ends.linux().kill();

        assertThat(ends.ours().await("rejected").text("cause")).isEqualTo("abandoned");
    }

    @Test
    void aWildcardListenerServesBothFamilies() {
        int port = Lab.freshPort();
        Program ours = lab.listen("::", port, "");

        for (String host : List.of(Lab.US, Lab.US_V6)) {
            Event linux = lab.linuxConnect(host, port, "").await("QP");
            Event established = ours.await("established");
            QueuePairIT.assertMirrored(established, linux);
            assertThat(established.text("local")).isEqualTo(Lab.address(host, port));
        }
    }

    @ParameterizedTest
    @EnumSource
    void linkLocalAddressesWorkWithAScope(Role role) {
        int port = Lab.freshPort();
        Program ours;
        Program linux;
        if (role == Role.CLIENT) {
            linux = lab.linuxListen("fe80::ff:fe00:111%eth0", port, "-h 0");
            ours = lab.connect("fe80::ff:fe00:111%roce0", port, "--hold 10m");
        } else {
            ours = lab.listen("fe80::ff:fe00:101%roce0", port, "--count 1");
            linux = lab.linuxConnect("fe80::ff:fe00:101%eth0", port, "-h 0");
        }

        QueuePairIT.assertMirrored(ours.await("established"), linux.await("QP"));
        assertThat(linux.await("DISCONNECTED").number("status")).isZero();
        ours.awaitSuccess();
    }

    /** No byte repeats and none is zero, so a shift or a cut shows. */
    private static String countFrom(int first, int bytes) {
        return IntStream.range(first, first + bytes).mapToObj("%02x"::formatted).collect(Collectors.joining());
    }
}

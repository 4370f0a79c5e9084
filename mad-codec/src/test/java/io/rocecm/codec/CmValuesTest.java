package io.rocecm.codec;

import static io.rocecm.codec.Samples.V4_A;
import static io.rocecm.codec.Samples.V4_B;
import static io.rocecm.codec.Samples.V6_A;
import static io.rocecm.codec.Samples.V6_B;
import static io.rocecm.codec.Samples.errorOf;
import static io.rocecm.codec.Samples.hex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rocecm.codec.DecodeError.Reason;
import io.rocecm.codec.cm.Ece;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrStatus;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.cm.Timeouts;
import io.rocecm.codec.cm.UnknownMessage;
import io.rocecm.codec.nvme.NvmeAccept;
import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeRequest;
import io.rocecm.codec.nvme.NvmeStatus;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CmValuesTest {
    @Test
    void readsWhatLinuxReportedAboutAConnection() {
        Req req = Captures.first("roce-accept-ipv4.pcap", Req.class);
        Rep rep = Captures.first("roce-accept-ipv4.pcap", Rep.class);
        IpCmHeader header = IpCmHeader.decode(req.privateData()).orElseThrow();

        assertThat(List.of(req.localQpn(), req.startingPsn(), req.initiatorDepth(), req.responderResources()))
                .containsExactly(18, 15413881, 4, 8);
        assertThat(List.of(rep.localQpn(), rep.startingPsn(), rep.initiatorDepth(), rep.responderResources()))
                .containsExactly(18, 2723306, 2, 4);
        assertThat(req.serviceId()).isEqualTo(ServiceId.tcp(7476));
        assertThat(req.hasAlternatePath()).isFalse();
        assertThat(header.source())
                .isEqualTo(Samples.address("192.0.2.12"))
                .isEqualTo(req.primaryPath().localGid().toAddress());
        assertThat(req.describe())
                .contains(
                        "pathMtu: 3 (1024 bytes)",
                        "primaryPath.ackTimeout: 17 (0.537 s)",
                        "primaryPath.remoteGid: 192.0.2.11",
                        "(TCP port 7476)",
                        "rnrRetryCount: 7 (unlimited)");
    }

    @Test
    void readsLinuxRefusalsAndLookUps() {
        Rej rej = Captures.first("roce-nvme-reject.pcap", Rej.class);

        assertThat(rej.reason()).isEqualTo(RejectReason.CONSUMER_REJECT).hasToString("28 (consumer reject)");
        assertThat(NvmeReject.decode(rej.privateData()).orElseThrow().status()).isEqualTo(NvmeStatus.INVALID_FORMAT);
        assertThat(Captures.first("roce-reject-no-listener.pcap", Rej.class).reason())
                .isEqualTo(RejectReason.INVALID_SERVICE_ID);
        assertThat(Captures.first("roce-sidr-no-listener.pcap", SidrRep.class).status())
                .isEqualTo(SidrStatus.SERVICE_ID_UNSUPPORTED);
        assertThat(Captures.first("roce-sidr.pcap", SidrRep.class).queueKey()).isEqualTo(0x01234567);
    }

    @Test
    void readsALinuxNvmeAdminQueue() {
        byte[] data = Captures.first("roce-nvme-connect.pcap", Req.class).privateData();
        byte[] reply = Captures.first("roce-nvme-connect.pcap", Rep.class).privateData();

        assertThat(NvmeRequest.decode(Arrays.copyOfRange(data, IpCmHeader.SIZE, data.length))
                        .orElseThrow())
                .isEqualTo(NvmeRequest.builder()
                        .hostReceiveQueueSize(32)
                        .hostSendQueueSize(31)
                        .build());
        assertThat(NvmeAccept.decode(reply).orElseThrow().controllerReceiveQueueSize())
                .isEqualTo(32);
    }

    @Test
    void aReqStartsWithTheDefaultPartitionAndPermissiveLids() {
        Req req = Req.builder().build();

        assertThat(req.toBytes()).isEqualTo(hex("00".repeat(48) + "ffff 0000 ffff ffff" + "00".repeat(176)));
        assertThat(req.alternatePath()).isEqualTo(PathInfo.NONE);
    }

    @Test
    void ipCmHeaderInBothDirections() {
        byte[] v4 = hex("00 40 c123 000000000000000000000000c0000201 000000000000000000000000c0000202");
        byte[] v6 = hex("00 60 c123 20010db8000000000000000000000001 20010db8000000000000000000000002");

        assertThat(IpCmHeader.of(new InetSocketAddress(V4_A, 0xC123), V4_B).toBytes())
                .isEqualTo(v4);
        assertThat(IpCmHeader.of(new InetSocketAddress(V6_A, 0xC123), V6_B).toBytes())
                .isEqualTo(v6);
        assertThat(IpCmHeader.decode(v4).orElseThrow())
                .hasToString(
                        "IP CM[majorVersion=0, minorVersion=0, ipVersion=4, sourcePort=49443, source=192.0.2.1, destination=192.0.2.2]");
        assertThat(IpCmHeader.decode(v6).orElseThrow())
                .extracting(IpCmHeader::source, IpCmHeader::destination)
                .containsExactly(V6_A, V6_B);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> IpCmHeader.of(new InetSocketAddress(V4_A, 1), V6_B))
                .withMessageContaining("different families");
    }

    @ParameterizedTest
    @CsvSource({"1040, majorVersion, 0, 1", "0240, minorVersion, 0, 2", "0050, ipVersion, 1, 5"})
    void ipCmHeaderRefusesOtherVersions(String start, String field, int offset, int value) {
        assertThat(errorOf(IpCmHeader.decode(Arrays.copyOf(hex(start), 92))))
                .isEqualTo(new DecodeError(Reason.BAD_VERSION, "IP CM", field, offset, value));
    }

    @Test
    void eceSpansTheHeaderAndTheMessage() {
        Ece ece = new Ece(0x15B3, 0x80000002);
        for (MessageType type : List.of(MessageType.REQ, MessageType.REP, MessageType.SIDR_REP)) {
            Mad mad = Mad.of(1, type.builder().build());
            assertThat(mad.ece()).isEqualTo(Ece.NONE);
            assertThat(mad.withEce(ece).ece()).isEqualTo(ece);
            assertThat(mad.withEce(ece).header().attributeModifier()).isEqualTo(0x80000002);
        }
        assertThatIllegalStateException()
                .isThrownBy(() -> Samples.RTU.withEce(ece))
                .withMessageEndingWith("not RTU");
    }

    @Test
    void onlyTheClassAndAttributeDecideTheMessage() {
        Req req = Req.builder().build();

        assertThat(Mad.of(MadHeader.builder().classVersion(9).method(0x7F).build(), req)
                        .message())
                .isEqualTo(req);
        assertThat(Mad.of(MadHeader.builder().managementClass(3).build(), req).message())
                .isInstanceOf(UnknownMessage.class);
        assertThat(Mad.of(
                                MadHeader.builder().attributeId(0x1B).build(),
                                UnknownMessage.builder().build())
                        .header()
                        .attributeId())
                .isEqualTo(0x1B);
    }

    @Test
    void oddRejectsAreKept() {
        Rej rej = Rej.builder()
                .reason(new RejectReason(34))
                .subject(Subject.RESERVED)
                .set(Rej.ADDITIONAL_INFO_LENGTH, 127)
                .build();

        assertThat(rej.reason()).hasToString("34 (unknown reason)");
        assertThat(rej.subject()).isEqualTo(Subject.RESERVED);
        assertThat(rej.additionalInfo()).hasSize(72);
    }

    @Test
    void serviceIds() {
        assertThat(ServiceId.tcp(7174)).isEqualTo(0x01061C06L);
        assertThat(ServiceId.portSpace(0x01111C06L)).contains(ServiceId.PortSpace.UDP);
        assertThat(List.of(0x01061C06L, 0x013F0001L, 0x00020001L)).allMatch(ServiceId::isIpCm);
        assertThat(List.of(0L, 0x1000000001061C06L, -1L)).noneMatch(ServiceId::isIpCm);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ServiceId.tcp(65536))
                .withMessage("a port must be 0 to 65535, not 65536");
    }

    @Test
    void timeouts() {
        assertThat(Timeouts.toNanos(0)).isEqualTo(4096);
        assertThat(Timeouts.toNanos(31)).isEqualTo(8_796_093_022_208L);
        assertThat(Timeouts.exponentAtLeast(4_294_967_296L)).isEqualTo(20);
        assertThat(Timeouts.exponentAtLeast(4_294_967_297L)).isEqualTo(21);
        assertThat(Timeouts.exponentAtLeast(Long.MAX_VALUE)).isEqualTo(31);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Timeouts.toNanos(32))
                .withMessageEndingWith("0 to 31, not 32");
    }

    @Test
    void mtus() {
        assertThat(List.of(352, 1119, 1120, 1500, 9000))
                .map(size -> Mtu.largestWithin(size).bytes())
                .containsExactly(256, 512, 1024, 1024, 4096);
        assertThat(Mtu.ofBytes(2048).code()).isEqualTo(4);
        assertThat(Mtu.ofCode(5)).contains(Mtu.MTU_4096);
        assertThat(List.of(0, 6)).allMatch(code -> Mtu.ofCode(code).isEmpty());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Mtu.ofBytes(1500))
                .withMessageEndingWith("or 4096, not 1500");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Mtu.largestWithin(351))
                .withMessageEndingWith("at least 352, not 351");
    }

    @ParameterizedTest
    @ValueSource(strings = {"f2:00:5e:10:0a:01", "F2-00-5E-10-0A-01", " f2:00:5e:10:0a:01\r\n"})
    void macsAreReadAsPeopleTypeThem(String text) {
        assertThat(Mac.parse(text)).isEqualTo(Mac.of(0xF2005E100A01L)).hasToString("f2:00:5e:10:0a:01");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "f2:00:5e:10:0a", "f2:00:5e:10:0a:01:02", "g2:00:5e:10:0a:01"})
    void otherTextIsNoMac(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Mac.parse(text))
                .withMessageStartingWith("a MAC address looks like");
    }

    @Test
    void aMacIsItsSixBytes() {
        Mac mac = Mac.of(hex("f2005e100a01"));

        assertThat(mac.toLong()).isEqualTo(0xF2005E100A01L);
        assertThat(mac)
                .hasSameHashCodeAs(Mac.of(0xF2005E100A01L))
                .isNotEqualTo(Mac.ZERO)
                .doesNotHaveSameHashCodeAs(Mac.ZERO);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Mac.of(new byte[5]))
                .withMessageEndingWith("6 bytes, not 5");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Mac.of(1L << 48))
                .withMessageEndingWith("not 0x1000000000000");
    }

    @Test
    void aGidPrintsAsItsAddress() {
        assertThat(List.of(Gid.of(V4_A), Gid.of(V6_A))).hasToString("[192.0.2.1, 2001:db8::1]");
    }

    @Test
    void anIpCmHeaderShowsWhatItWouldIgnore() {
        IpCmHeader header = IpCmHeader.of(new InetSocketAddress(V6_A, 1), V6_B);
        IpCmHeader odd =
                header.toBuilder().majorVersion(1).minorVersion(2).ipVersion(4).build();

        assertThat(header.show(IpCmHeader.SOURCE)).isEqualTo("2001:db8::1");
        assertThat(odd.show(IpCmHeader.SOURCE)).isEqualTo("20010db8000000000000000000000001");
        assertThat(odd.toBytes()).startsWith(hex("1240"));
        assertThat(odd.sourcePort()).isOne();
    }

    @Test
    void madsDifferByTheirHeaderOrTheirMessage() {
        Mad mad = Mad.of(1, Rtu.builder().build());

        assertThat(mad).isEqualTo(Mad.decode(mad.toBytes()).orElseThrow()).hasSameHashCodeAs(Mad.of(1, mad.message()));
        assertThat(MadHeader.decode(mad.toBytes(), 0).orElseThrow()).isEqualTo(mad.header());
        assertThat(mad.toString()).isEqualTo(mad.header() + " " + mad.message());
        assertThat(mad.ece()).isEqualTo(Ece.NONE);
        assertThat(mad.diff(Samples.RTU))
                .map(difference -> difference.field().name())
                .containsExactly("localCommId", "remoteCommId");
        for (Mad other : List.of(Mad.of(2, mad.message()), Samples.RTU)) {
            assertThat(mad).isNotEqualTo(other).doesNotHaveSameHashCodeAs(other);
        }
    }

    @Test
    void theSapBitIsNoPartOfTheAlternatePath() {
        PathInfo path = PathInfo.builder().localLid(1).build();
        Req req = Req.builder().sapSupported(true).alternatePath(path).build();

        assertThat(req.alternatePath()).isEqualTo(path);
        assertThat(List.of(req.hasAlternatePath(), req.sapSupported())).containsOnly(true);
    }
}

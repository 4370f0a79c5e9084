package io.rocecm.codec;

import static io.rocecm.codec.Samples.V4_A;
import static io.rocecm.codec.Samples.V4_B;
import static io.rocecm.codec.Samples.V6_A;
import static io.rocecm.codec.Samples.V6_B;
import static io.rocecm.codec.Samples.hex;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.AprStatus;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.SidrStatus;
import io.rocecm.codec.cm.Subject;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Every field of every message has its own value here, and the bytes were worked out apart from the codec. */
class MessageVectorsTest {
    private static final String V4_GIDS = "00000000000000000000ffffc0000201 00000000000000000000ffffc0000202";
    private static final String V6_GID_A = "20010db8000000000000000000000001";
    private static final String V6_GID_B = "20010db8000000000000000000000002";
    private static final String PATH = "8182 8384" + V4_GIDS + "919290 10 a1 a2 b8 88";

    @Test
    void header() throws Exception {
        new Vector(
                        bytes -> MadHeader.decode(bytes, 0).orElseThrow(),
                        "01 07 02 81 1112 2122 f132333435363738 4142 0000 f1525354")
                .with("baseVersion", 1)
                .with("managementClass", 7)
                .with("classVersion", 2)
                .with("method", 0x81)
                .with("status", 0x1112)
                .with("classSpecific", 0x2122)
                .with("transactionId", 0xF132333435363738L)
                .with("attributeId", 0x4142)
                .with("attributeModifier", 0xF1525354)
                .check();
    }

    @Test
    void path() throws Exception {
        new Vector(MessageVectorsTest::primaryPath, PATH)
                .with("localLid", 0x8182)
                .with("remoteLid", 0x8384)
                .with("localGid", Gid.of(V4_A))
                .with("remoteGid", Gid.of(V4_B))
                .with("flowLabel", 0x91929)
                .with("packetRate", 16)
                .with("trafficClass", 0xA1)
                .with("hopLimit", 0xA2)
                .with("serviceLevel", 11)
                .with("subnetLocal", true)
                .with("ackTimeout", 17)
                .check();
    }

    @Test
    void req() throws Exception {
        String alternate = "8586 8788" + V6_GID_A + V6_GID_B + "939490 07 a3 a4 58";
        message(
                        MessageType.REQ,
                        "0010",
                        "f1020304 00 0a15b3 0000000001061c06 9112131415161718 00000000 21222324"
                                + "313233 34 414243 44 515253 a3 616263 95 7172 3e da" + PATH + alternate + "9c"
                                + "d1".repeat(92))
                .with("localCommId", 0xF1020304)
                .with("vendorId", 0x0A15B3)
                .with("serviceId", 0x01061C06L)
                .with("localCaGuid", 0x9112131415161718L)
                .with("localQueueKey", 0x21222324)
                .with("localQpn", 0x313233)
                .with("responderResources", 0x34)
                .with("localEecn", 0x414243)
                .with("initiatorDepth", 0x44)
                .with("remoteEecn", 0x515253)
                .with("remoteResponseTimeout", 20)
                .with("transportType", 1)
                .with("flowControl", true)
                .with("startingPsn", 0x616263)
                .with("localResponseTimeout", 18)
                .with("retryCount", 5)
                .with("partitionKey", 0x7172)
                .with("pathMtu", 3)
                .with("rdcExists", true)
                .with("rnrRetryCount", 6)
                .with("maxCmRetries", 13)
                .with("srq", true)
                .with("extendedTransportType", 2)
                .with("sapSupported", true)
                .with("primaryPath", primaryPath(hex(PATH)))
                .with("alternatePath", primaryPath(hex(alternate + "98")))
                .with("privateData", hex("d1".repeat(92)))
                .check();
    }

    @Test
    void rep() throws Exception {
        withIds(MessageType.REP, "0013", "21222324 313233 0a 414243 15 515253 b3 61 62 7d d0 9172737475767778", 196)
                .with("localQueueKey", 0x21222324)
                .with("localQpn", 0x313233)
                .with("vendorId", 0x0A15B3)
                .with("localEecn", 0x414243)
                .with("startingPsn", 0x515253)
                .with("responderResources", 0x61)
                .with("initiatorDepth", 0x62)
                .with("targetAckDelay", 15)
                .with("failover", 2)
                .with("flowControl", true)
                .with("rnrRetryCount", 6)
                .with("srq", true)
                .with("localCaGuid", 0x9172737475767778L)
                .check();
    }

    @Test
    void rtu() throws Exception {
        withIds(MessageType.RTU, "0014", "", 224).check();
    }

    @Test
    void rej() throws Exception {
        withIds(MessageType.REJ, "0012", "80 06 011c a1a2a3" + "00".repeat(69), 148)
                .with("subject", Subject.OTHER)
                .with("reason", new RejectReason(0x011C))
                .with("additionalInfo", hex("a1a2a3"))
                .check();
    }

    @Test
    void mra() throws Exception {
        withIds(MessageType.MRA, "0011", "40 c8", 222)
                .with("subject", Subject.REP)
                .with("serviceTimeout", 25)
                .check();
    }

    @Test
    void dreq() throws Exception {
        withIds(MessageType.DREQ, "0015", "a12223 00", 220)
                .with("remoteQpn", 0xA12223)
                .check();
    }

    @Test
    void drep() throws Exception {
        withIds(MessageType.DREP, "0016", "", 224).check();
    }

    @Test
    void sidrReq() throws Exception {
        message(MessageType.SIDR_REQ, "0017", "f1020304 9112 0000 a122232425262728" + "d1".repeat(216))
                .with("requestId", 0xF1020304)
                .with("partitionKey", 0x9112)
                .with("serviceId", 0xA122232425262728L)
                .with("privateData", hex("d1".repeat(216)))
                .check();
    }

    @Test
    void sidrRep() throws Exception {
        message(
                        MessageType.SIDR_REP,
                        "0018",
                        "f1020304 04 48 0a15 912223 b3 a132333435363738 b1424344" + "c1".repeat(72) + "d1".repeat(136))
                .with("requestId", 0xF1020304)
                .with("status", SidrStatus.REDIRECT)
                .with("vendorId", 0x0A15B3)
                .with("qpn", 0x912223)
                .with("serviceId", 0xA132333435363738L)
                .with("queueKey", 0xB1424344)
                .with("additionalInfo", hex("c1".repeat(72)))
                .with("privateData", hex("d1".repeat(136)))
                .check();
    }

    @Test
    void lap() throws Exception {
        withIds(
                        MessageType.LAP,
                        "0019",
                        "00000000 a12223 a8 00000000 8182 8384" + V4_GIDS + "919290 a1 a2 2f b8 88",
                        168)
                .with("remoteQpn", 0xA12223)
                .with("remoteResponseTimeout", 21)
                .with("localLid", 0x8182)
                .with("remoteLid", 0x8384)
                .with("localGid", Gid.of(V4_A))
                .with("remoteGid", Gid.of(V4_B))
                .with("flowLabel", 0x91929)
                .with("trafficClass", 0xA1)
                .with("hopLimit", 0xA2)
                .with("packetRate", 47)
                .with("serviceLevel", 11)
                .with("subnetLocal", true)
                .with("ackTimeout", 17)
                .check();
    }

    @Test
    void apr() throws Exception {
        withIds(MessageType.APR, "001a", "03 02 0000 a1a2a3" + "00".repeat(69), 148)
                .with("status", AprStatus.UNSUPPORTED)
                .with("additionalInfo", hex("a1a2a3"))
                .check();
    }

    @Test
    void classPortInfo() throws Exception {
        message(
                        MessageType.CLASS_PORT_INFO,
                        "0001",
                        "01 02 2200 82468ad3" + V6_GID_A + "91 a12345 9394 9596 00 979899 9a9b9c9d" + V6_GID_B
                                + "b1 c6789a b3b4 b5b6 e1 b7b8b9 babbbcbd" + "00".repeat(160))
                .with("baseVersion", 1)
                .with("classVersion", 2)
                .with("capabilities", 0x2200)
                .with("capabilities2", 0x4123456)
                .with("responseTime", 19)
                .with("redirectGid", Gid.of(V6_A))
                .with("redirectTrafficClass", 0x91)
                .with("redirectServiceLevel", 10)
                .with("redirectFlowLabel", 0x12345)
                .with("redirectLid", 0x9394)
                .with("redirectPartitionKey", 0x9596)
                .with("redirectQp", 0x979899)
                .with("redirectQueueKey", 0x9A9B9C9D)
                .with("trapGid", Gid.of(V6_B))
                .with("trapTrafficClass", 0xB1)
                .with("trapServiceLevel", 12)
                .with("trapFlowLabel", 0x6789A)
                .with("trapLid", 0xB3B4)
                .with("trapPartitionKey", 0xB5B6)
                .with("trapHopLimit", 0xE1)
                .with("trapQp", 0xB7B8B9)
                .with("trapQueueKey", 0xBABBBCBD)
                .check();
    }

    @Test
    void unknownAttribute() throws Exception {
        message(MessageType.UNKNOWN, "001b", "d1".repeat(232))
                .with("data", hex("d1".repeat(232)))
                .check();
    }

    private static Vector withIds(MessageType type, String attribute, String fields, int privateBytes) {
        return message(type, attribute, "f1020304 e1121314" + fields + "d1".repeat(privateBytes))
                .with("localCommId", 0xF1020304)
                .with("remoteCommId", 0xE1121314)
                .with("privateData", hex("d1".repeat(privateBytes)));
    }

    private static Vector message(MessageType type, String attribute, String body) {
        CmMessage message = decode(attribute, hex(body));
        assertThat(message.type()).isEqualTo(type);
        assertThat(type.layout()).isSameAs(message.layout());
        assertThat(type.builder().build()).hasSameClassAs(message);
        return new Vector(bytes -> decode(attribute, bytes), body);
    }

    private static CmMessage decode(String attribute, byte[] body) {
        String header = "01070203 00000000 0000000000000001" + attribute + "0000 00000000";
        return Mad.decode(hex(header + HexFormat.of().formatHex(body)))
                .orElseThrow()
                .message();
    }

    private static PathInfo primaryPath(byte[] path) {
        byte[] body = new byte[CmMessage.SIZE];
        System.arraycopy(path, 0, body, 52, path.length);
        return ((Req) decode("0010", body)).primaryPath();
    }
}

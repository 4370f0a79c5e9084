package io.rocecm.testkit.vectors;

import io.rocecm.api.MacAddress;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mac;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The messages of one imagined connection between two addresses. No two of its values are alike, so a swap shows. */
record Exchange(InetAddress client, InetAddress server) {
    static final Exchange IPV4 = between("192.0.2.1", "192.0.2.2");
    static final Exchange IPV6 = between("2001:db8::1", "2001:db8::2");

    static final int CLIENT_ID = 0x1A2B_3C4D;
    static final int SERVER_ID = 0x5E6F_7081;
    static final long CLIENT_GUID = 0x0000_00FF_FE00_0001L;
    static final int SERVER_QPN = 0x04_0506;
    static final int PORT = 7471;

    private static final long TRANSACTION_ID = 0x0102_0304_0506_0708L;
    private static final MacAddress CLIENT_MAC = MacAddress.parse("02:00:00:00:00:01");
    private static final MacAddress SERVER_MAC = MacAddress.parse("02:00:00:00:00:02");

    private static Exchange between(String client, String server) {
        return new Exchange(ServiceAddress.parseHost(client), ServiceAddress.parseHost(server));
    }

    static Mad mad(CmMessage message) {
        return Mad.of(TRANSACTION_ID, message);
    }

    static byte[] text(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    FrameBuilder fromClient(CmMessage message) {
        return fromClient().mad(mad(message));
    }

    FrameBuilder fromServer(CmMessage message) {
        return fromServer().mad(mad(message));
    }

    FrameBuilder fromClient() {
        return Frame.builder()
                .ethernet(Mac.of(CLIENT_MAC.bits()), Mac.of(SERVER_MAC.bits()))
                .addresses(client, server);
    }

    FrameBuilder fromServer() {
        return Frame.builder()
                .ethernet(Mac.of(SERVER_MAC.bits()), Mac.of(CLIENT_MAC.bits()))
                .addresses(server, client);
    }

    Req req() {
        return req(PORT, text("hello"));
    }

    Req req(int port, byte[] applicationData) {
        PathInfo path = PathInfo.builder()
                .localLid(0xFFFF)
                .remoteLid(0xFFFF)
                .localGid(Gid.of(client))
                .remoteGid(Gid.of(server))
                .flowLabel(0x9_ABCD)
                .trafficClass(0x68)
                .hopLimit(64)
                .ackTimeout(17)
                .build();
        return Req.builder()
                .localCommId(CLIENT_ID)
                .serviceId(ServiceId.tcp(port))
                .localCaGuid(CLIENT_GUID)
                .localQpn(0x01_0203)
                .startingPsn(0xA1_B2C3)
                .responderResources(8)
                .initiatorDepth(4)
                .remoteResponseTimeout(20)
                .localResponseTimeout(19)
                .maxCmRetries(15)
                .retryCount(6)
                .rnrRetryCount(5)
                .pathMtu(Mtu.MTU_1024)
                .primaryPath(path)
                .privateData(withIpCmHeader(applicationData))
                .build();
    }

    byte[] withIpCmHeader(byte[] applicationData) {
        return ByteBuffer.allocate(IpCmHeader.SIZE + applicationData.length)
                .put(IpCmHeader.of(new InetSocketAddress(client, 50_000), server)
                        .toBytes())
                .put(applicationData)
                .array();
    }

    static Rep rep() {
        return Rep.builder()
                .localCommId(SERVER_ID)
                .remoteCommId(CLIENT_ID)
                .localCaGuid(CLIENT_GUID + 1)
                .localQpn(SERVER_QPN)
                .startingPsn(0xD4_E5F6)
                .responderResources(2)
                .initiatorDepth(1)
                .targetAckDelay(16)
                .rnrRetryCount(7)
                .privateData(text("welcome"))
                .build();
    }

    static Rtu rtu() {
        return Rtu.builder().localCommId(CLIENT_ID).remoteCommId(SERVER_ID).build();
    }
}

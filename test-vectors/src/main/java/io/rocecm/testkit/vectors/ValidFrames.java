package io.rocecm.testkit.vectors;

import static io.rocecm.testkit.vectors.Exchange.CLIENT_ID;
import static io.rocecm.testkit.vectors.Exchange.IPV4;
import static io.rocecm.testkit.vectors.Exchange.IPV6;
import static io.rocecm.testkit.vectors.Exchange.SERVER_ID;

import io.rocecm.codec.cm.Apr;
import io.rocecm.codec.cm.AprStatus;
import io.rocecm.codec.cm.ClassPortInfo;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Ece;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.Lap;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.nvme.NvmeRequest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Frames that a receiver must pass on to its state machine. */
final class ValidFrames {
    private final List<GoldenFrame> frames = new ArrayList<>();

    private ValidFrames() {}

    static List<GoldenFrame> all() {
        ValidFrames valid = new ValidFrames();
        valid.addConnection(IPV4, "-ipv4");
        valid.addConnection(IPV6, "-ipv6");
        valid.addRejections();
        valid.addOtherMessages();
        valid.addVariations();
        return valid.frames;
    }

    private void addConnection(Exchange on, String suffix) {
        Mra mra = Mra.builder()
                .localCommId(SERVER_ID)
                .remoteCommId(CLIENT_ID)
                .subject(Subject.REQ)
                .serviceTimeout(24)
                .build();
        Dreq dreq = Dreq.builder()
                .localCommId(CLIENT_ID)
                .remoteCommId(SERVER_ID)
                .remoteQpn(Exchange.SERVER_QPN)
                .build();
        Drep drep =
                Drep.builder().localCommId(SERVER_ID).remoteCommId(CLIENT_ID).build();
        add("req" + suffix, "A request for port 7471, with the IP CM header", on.fromClient(on.req()));
        add("mra" + suffix, "The server asks for more time", on.fromServer(mra));
        add("rep" + suffix, "The server accepts", on.fromServer(Exchange.rep()));
        add("rtu" + suffix, "The client confirms", on.fromClient(Exchange.rtu()));
        add("dreq" + suffix, "The client disconnects, naming the server's QPN", on.fromClient(dreq));
        add("drep" + suffix, "The server confirms the disconnection", on.fromServer(drep));
    }

    private void addRejections() {
        add(
                "rej-no-listener",
                "Nothing listens on the port",
                IPV4.fromServer(rej(RejectReason.INVALID_SERVICE_ID).build()));
        add(
                "rej-consumer",
                "The application refuses, with private data",
                IPV4.fromServer(rej(RejectReason.CONSUMER_REJECT)
                        .privateData(Exchange.text("busy"))
                        .build()));
        add(
                "rej-mtu",
                "The MTU is refused, and 512 is suggested",
                IPV4.fromServer(rej(RejectReason.INVALID_PATH_MTU)
                        .additionalInfo(new byte[] {0x20})
                        .build()));
        Rej withdrawal = rej(RejectReason.TIMEOUT)
                .localCommId(CLIENT_ID)
                .remoteCommId(0)
                .subject(Subject.OTHER)
                .additionalInfo(ByteBuffer.allocate(Long.BYTES)
                        .putLong(Exchange.CLIENT_GUID)
                        .array())
                .build();
        add("rej-withdrawal", "The client gives up before the REP, and names its GUID", IPV4.fromClient(withdrawal));
    }

    private void addOtherMessages() {
        long service = 0x0111_0000L + Exchange.PORT;
        SidrReq question = SidrReq.builder()
                .requestId(CLIENT_ID)
                .serviceId(service)
                .privateData(IPV4.withIpCmHeader(new byte[0]))
                .build();
        SidrRep answer = SidrRep.builder()
                .requestId(CLIENT_ID)
                .serviceId(service)
                .qpn(Exchange.SERVER_QPN)
                .queueKey(0x0123_4567)
                .build();
        Lap lap = Lap.builder()
                .localCommId(CLIENT_ID)
                .remoteCommId(SERVER_ID)
                .remoteQpn(Exchange.SERVER_QPN)
                .remoteResponseTimeout(20)
                .localGid(Gid.of(IPV4.client()))
                .remoteGid(Gid.of(IPV4.server()))
                .hopLimit(64)
                .ackTimeout(17)
                .build();
        Apr apr = Apr.builder()
                .localCommId(SERVER_ID)
                .remoteCommId(CLIENT_ID)
                .status(AprStatus.UNSUPPORTED)
                .build();
        ClassPortInfo blank = ClassPortInfo.builder().build();
        MadHeader get = Exchange.mad(blank).header().toBuilder()
                .method(MadHeader.METHOD_GET)
                .build();
        add("sidr-req", "A look-up of a datagram service", IPV4.fromClient(question));
        add("sidr-rep", "The service's QPN and Q_Key", IPV4.fromServer(answer));
        add("lap", "An alternate path is offered", IPV4.fromClient(lap));
        add("apr", "Alternate paths are unsupported", IPV4.fromServer(apr));
        add(
                "class-port-info",
                "A Get of the CM's capabilities",
                IPV4.fromClient(blank).mad(Mad.of(get, blank)));
    }

    private void addVariations() {
        Req req = IPV4.req();
        Bth marked = Bth.builder()
                .set(Bth.FECN, true)
                .set(Bth.BECN, true)
                .set(Bth.MIGRATION_REQUEST, true)
                .set(Bth.ACK_REQUEST, true)
                .psn(0xFF_FFFF)
                .build();
        NvmeRequest admin = NvmeRequest.builder()
                .hostReceiveQueueSize(32)
                .hostSendQueueSize(31)
                .build();
        Req largest = req.toBuilder()
                .localCommId(-1)
                .localQpn(0xFF_FFFE)
                .startingPsn(0xFF_FFFF)
                .responderResources(255)
                .initiatorDepth(255)
                .remoteResponseTimeout(31)
                .localResponseTimeout(31)
                .build();
        Req.Builder reserved = req.toBuilder();
        Req.LAYOUT.reserved().forEach(field -> reserved.set(field, -1L >>> (Long.SIZE - field.width())));

        add(
                "req-vlan",
                "With VLAN 100 and priority 3, which the ICRC leaves out",
                IPV4.fromClient(req).vlan(100, 3));
        add(
                "req-routed",
                "With another TTL and ECN mark, and so the ICRC of req-ipv4",
                IPV4.fromClient(req).hopLimit(7).trafficClass(0x6B));
        add(
                "req-identification",
                "With an IPv4 identification, which the ICRC covers",
                IPV4.fromClient(req).identification(0xBEEF));
        add(
                "req-udp-checksum",
                "With a UDP checksum and a flow label",
                IPV6.fromClient(IPV6.req()).udpChecksum(true).flowLabel(0x9_ABCD));
        add(
                "req-bth-flags",
                "With the BTH flags that mean nothing to a CM",
                IPV4.fromClient(req).bth(marked));
        add(
                "req-ece",
                "With ECE options in the attribute modifier",
                IPV4.fromClient(req).mad(Exchange.mad(req).withEce(new Ece(0x15B3, 0x3000_0002))));
        add(
                "req-nvme",
                "An NVMe over Fabrics admin queue",
                IPV4.fromClient(IPV4.req(NvmeRequest.PORT, admin.toBytes())));
        add("req-largest", "With large ids, depths and timeouts", IPV4.fromClient(largest));
        add(
                "req-reserved-bits",
                "With every reserved bit set, which a receiver ignores",
                IPV4.fromClient(reserved.build()));
    }

    private static Rej.Builder rej(RejectReason reason) {
        return Rej.builder().remoteCommId(CLIENT_ID).subject(Subject.REQ).reason(reason);
    }

    private void add(String name, String description, FrameBuilder frame) {
        frames.add(new GoldenFrame(name, description, frame.build(), null, null));
    }
}

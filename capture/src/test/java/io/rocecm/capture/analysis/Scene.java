package io.rocecm.capture.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import io.rocecm.capture.packet.Frames;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A capture that a test writes frame by frame, and its analysis. */
final class Scene {
    static final InetAddress CLIENT = Frames.CLIENT;
    static final InetAddress SERVER = Frames.SERVER;
    static final int CLIENT_QPN = 17;
    static final int SERVER_QPN = 40;
    /** What the REP advertises, and so where the client starts. */
    static final int CLIENT_SENDS = 5000;

    static final int SERVER_SENDS = 1000;

    final List<byte[]> frames = new ArrayList<>();
    final List<ConnectionReport> connections = new ArrayList<>();
    final List<FlowReport> flows = new ArrayList<>();
    private final List<Long> times = new ArrayList<>();
    private Duration step = Duration.ofMillis(2);
    private long nanos;
    private @Nullable Analysis analysis;

    static Req.Builder req(int id) {
        return req(id, 7471);
    }

    static Req.Builder req(int id, int port) {
        return Req.builder()
                .localCommId(id)
                .serviceId(ServiceId.tcp(port))
                .localCaGuid(0x11)
                .localQpn(CLIENT_QPN)
                .startingPsn(SERVER_SENDS)
                .pathMtu(Mtu.MTU_1024)
                .initiatorDepth(2)
                .responderResources(2)
                .remoteResponseTimeout(20)
                .maxCmRetries(15)
                .primaryPath(PathInfo.builder()
                        .localGid(Gid.of(CLIENT))
                        .remoteGid(Gid.of(SERVER))
                        .build())
                .privateData(IpCmHeader.of(new InetSocketAddress(CLIENT, 50000), SERVER)
                        .toBytes());
    }

    static Rep.Builder rep(int id) {
        return Rep.builder()
                .localCommId(~id)
                .remoteCommId(id)
                .localQpn(SERVER_QPN)
                .startingPsn(CLIENT_SENDS)
                .initiatorDepth(2)
                .responderResources(2);
    }

    static Rtu rtu(int id) {
        return Rtu.builder().localCommId(id).remoteCommId(~id).build();
    }

    static Dreq dreq(int id) {
        return Dreq.builder()
                .localCommId(id)
                .remoteCommId(~id)
                .remoteQpn(SERVER_QPN)
                .build();
    }

    static Drep drep(int id) {
        return Drep.builder().localCommId(~id).remoteCommId(id).build();
    }

    static Rej.Builder rej(int id, RejectReason reason) {
        return Rej.builder().remoteCommId(id).subject(Subject.REQ).reason(reason);
    }

    static FrameBuilder frame(boolean fromClient) {
        return fromClient ? Frames.between(CLIENT, SERVER) : Frames.between(SERVER, CLIENT);
    }

    static FrameBuilder data(boolean fromClient, int qpn, Opcode opcode, int psn, int length) {
        return frame(fromClient)
                .bth(Bth.builder()
                        .opcode(opcode)
                        .destinationQp(qpn)
                        .psn(psn & 0xFFFFFF)
                        .build())
                .payload(new byte[length]);
    }

    static FrameBuilder data(boolean fromClient, Opcode opcode, int psn, int length) {
        return data(fromClient, fromClient ? SERVER_QPN : CLIENT_QPN, opcode, psn, length);
    }

    static Aeth aeth(int syndrome, int msn) {
        return Aeth.builder().syndrome(syndrome).msn(msn).build();
    }

    Scene add(byte[] frame) {
        frames.add(frame);
        times.add(nanos);
        return after(step);
    }

    Scene add(FrameBuilder frame) {
        return add(frame.build().toBytes());
    }

    /** Sets the time between the frames that follow. */
    Scene every(Duration time) {
        step = time;
        return this;
    }

    Scene after(Duration time) {
        nanos += time.toNanos();
        return this;
    }

    Scene client(CmMessage message) {
        return add(frame(true).mad(Mad.of(7, message)));
    }

    Scene server(CmMessage message) {
        return add(frame(false).mad(Mad.of(7, message)));
    }

    Scene connect(int id) {
        return client(req(id).build()).server(rep(id).build()).client(rtu(id));
    }

    Scene disconnect(int id) {
        return client(dreq(id)).server(drep(id));
    }

    /** A SEND from the client. */
    Scene send(int psn) {
        return add(data(true, Opcode.RC_SEND_ONLY, psn, 16));
    }

    /** An ACK from the server. */
    Scene ack(int psn) {
        return answer(Aeth.ACK, psn);
    }

    Scene answer(int syndrome, int psn) {
        return add(data(false, Opcode.RC_ACKNOWLEDGE, psn, 0).aeth(aeth(syndrome, 1)));
    }

    /** A READ from the client. */
    Scene read(int psn, long address, int length) {
        return add(data(true, Opcode.RC_READ_REQUEST, psn, 0)
                .reth(Reth.builder().virtualAddress(address).length(length).build()));
    }

    /** The server's response, in full packets of 1024 bytes. */
    Scene respond(int psn, int packets) {
        for (int i = 0; i < packets; i++) {
            boolean last = i == packets - 1;
            if (i > 0 && !last) {
                add(data(false, Opcode.RC_READ_RESPONSE_MIDDLE, psn + i, 1024));
            } else {
                Opcode opcode = i > 0
                        ? Opcode.RC_READ_RESPONSE_LAST
                        : last ? Opcode.RC_READ_RESPONSE_ONLY : Opcode.RC_READ_RESPONSE_FIRST;
                add(data(false, opcode, psn + i, 1024).aeth(aeth(Aeth.ACK, 1)));
            }
        }
        return this;
    }

    Analysis analysis() {
        if (analysis == null) {
            Analyzer analyzer =
                    new Analyzer().withSteps().onConnection(connections::add).onFlow(flows::add);
            for (int i = 0; i < frames.size(); i++) {
                analyzer.accept(CapturedFrame.of(i + 1, times.get(i), LinkType.ETHERNET, frames.get(i)));
            }
            analysis = analyzer.finish();
            connections.sort(Comparator.comparingLong(ConnectionReport::number));
        }
        return analysis;
    }

    List<Outcome> outcomes() {
        analysis();
        return connections.stream().map(ConnectionReport::outcome).toList();
    }

    /** Errors and warnings, as {@code error bad-icrc}. */
    List<String> problems() {
        return problems(analysis());
    }

    static List<String> problems(Analysis analysis) {
        return analysis.findings().stream()
                .filter(finding -> finding.severity() != Severity.NOTE)
                .map(finding -> finding.severity().id() + " " + finding.code().id())
                .toList();
    }

    Finding only(FindingCode code) {
        List<Finding> found = analysis().findings().stream()
                .filter(finding -> finding.code() == code)
                .toList();
        assertThat(found).as("%s among %s", code, analysis().findings()).hasSize(1);
        return found.get(0);
    }

    /** Asserts that the one problem is this error, first shown by that frame. */
    void hasOnlyError(FindingCode code, long frame, String... words) {
        assertThat(problems()).as("%s", analysis().findings()).containsExactly("error " + code.id());
        assertThat(only(code).frames()).startsWith(frame);
        assertThat(only(code).message()).contains(words);
    }
}

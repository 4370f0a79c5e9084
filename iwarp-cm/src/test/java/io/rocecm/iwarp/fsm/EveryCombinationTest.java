package io.rocecm.iwarp.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Two ends in every combination of their options, with each stream cut at random. */
class EveryCombinationTest {
    private static final int[][] DEPTHS = {{8, 4, 4, 8}, {0, 0, 0, 0}, {2, 9, 3, 40}};

    private final Random random = new Random(6581);

    private static Set<Rtr> kinds(int bits) {
        Set<Rtr> kinds = EnumSet.allOf(Rtr.class);
        kinds.removeIf(kind -> (bits >> kind.ordinal() & 1) == 0);
        return kinds;
    }

    private static Consumer<End.Setup> setup(int bits) {
        return s -> {
            s.revision = 1 + (bits & 1);
            s.crc = (bits & 2) != 0;
            s.markers = (bits & 4) != 0;
            s.strict = (bits & 8) != 0;
            s.offered = kinds(bits >> 4);
            s.accepted = kinds(bits >> 4);
        };
    }

    @Test
    void theEndsAgreeAndExchangeDataOrBothKnowWhyNot() {
        for (int client = 0; client < 128; client++) {
            for (int server = 16; server < 128; server++) {
                for (int[] depths : DEPTHS) {
                    run(setup(client), setup(server), depths);
                }
            }
        }
    }

    private void run(Consumer<End.Setup> clientSetup, Consumer<End.Setup> serverSetup, int[] depths) {
        MpaSettings ours = End.Setup.of(clientSetup);
        MpaSettings theirs = End.Setup.of(serverSetup);
        End client =
                End.initiator(clientSetup, End.depths(depths[0], depths[1])).then(MpaStateMachine::tcpConnected);
        End server = End.responder(serverSetup);
        carry(client, server);
        if (ours.revision() > theirs.revision()) {
            assertThat(server.ending().reason()).isEqualTo(EndReason.WRONG_REVISION);
            server = End.responder(serverSetup);
            carry(client.then(MpaStateMachine::resetReceived).then(MpaStateMachine::tcpConnected), server);
        }
        carry(
                server.then(m -> m.accept(End.depths(depths[2], depths[3]))).then(MpaStateMachine::queuePairReady),
                client);
        carry(client.then(MpaStateMachine::queuePairReady), server);
        carry(server, client);

        boolean enhanced = ours.revision() == 2 && theirs.revision() == 2;
        boolean peerToPeer = enhanced && !ours.rtrOffered().isEmpty();
        boolean noCommonRtr = peerToPeer && Collections.disjoint(ours.rtrOffered(), theirs.rtrAccepted());
        // Offering a Read raises an ORD of 0 to 1, which a strict responder covers only if it picks the Read.
        boolean readUnused = peerToPeer
                && ours.rtrOffered().contains(Rtr.READ)
                && !picksRead(ours.rtrOffered(), theirs.rtrAccepted());
        if (enhanced && theirs.strict() && (depths[3] > depths[0] || (depths[2] == 0 && readUnused))) {
            assertEnded(client, EndReason.REJECTED, server, EndReason.DEPTH_MISMATCH);
        } else if (noCommonRtr) {
            assertEnded(client, EndReason.RTR_MISMATCH, server, EndReason.PEER_TERMINATED);
        } else {
            Negotiation agreed = client.agreed;
            assertThat(agreed).isEqualTo(server.agreed);
            assertThat(agreed.violations()).isEmpty();
            assertThat(agreed.peerToPeer()).isEqualTo(peerToPeer);
            assertThat(agreed.fromInitiator()).isEqualTo(new Framing(ours.crc() || theirs.crc(), theirs.markers()));
            assertThat(agreed.fromResponder()).isEqualTo(new Framing(ours.crc() || theirs.crc(), ours.markers()));
            if (enhanced) {
                assertThat(client.depths).isEqualTo(new Depths(server.depths.ord(), server.depths.ird()));
            }
            exchange(client, server);
            exchange(server, client);
        }
    }

    private static boolean picksRead(Set<Rtr> offered, Set<Rtr> accepted) {
        return accepted.contains(Rtr.READ) && !(offered.contains(Rtr.WRITE) && accepted.contains(Rtr.WRITE));
    }

    private static void assertEnded(End client, EndReason atClient, End server, EndReason atServer) {
        assertThat(List.of(client.ending().reason(), server.ending().reason())).containsExactly(atClient, atServer);
    }

    private void exchange(End from, End to) {
        byte[] message = new byte[1 + random.nextInt(1500)];
        random.nextBytes(message);
        carry(from.then(m -> m.send(Segment.send(message), () -> {})), to);
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        to.segments.forEach(segment -> received.writeBytes(segment.payload()));
        assertThat(received.toByteArray()).isEqualTo(message);
    }

    private void carry(End from, End to) {
        byte[] bytes = from.take();
        for (int at = 0; at < bytes.length; ) {
            int size = 1 + random.nextInt(bytes.length - at);
            to.machine.receive(ByteBuffer.wrap(bytes, at, size));
            at += size;
        }
    }
}

package io.rocecm.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.transport.internal.ForwardingTransport;
import io.rocecm.transport.journal.JournalFile;
import io.rocecm.transport.journal.Store;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An endpoint whose journal is on a disk that fills or stalls. */
class TroubledDiskTest {
    private static final ServiceAddress PEER = ServiceAddress.parse("192.0.2.2:7471");
    private static final ConnectionOptions IMPATIENT =
            ConnectionOptions.builder().timeout(Duration.ofMillis(500)).build();

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final ScriptedDevice device = new ScriptedDevice(2, 8);
    private final Disk disk = new Disk();
    private final List<Runnable> stalledWrites = new ArrayList<>();
    private int writesUntilStall = Integer.MAX_VALUE;
    private Transport cable;

    @BeforeEach
    void listen() throws IOException {
        RoceEndpoint.open(network.attach(PEER.host())).listen(PEER, ConnectionRequest::accept);
    }

    private Endpoint open(QueuePairPort port) {
        cable = network.attach(ServiceAddress.parseHost("192.0.2.1"));
        Loop stalling = new StallingLoop();
        Transport transport = new ForwardingTransport(cable) {
            @Override
            public Loop loop() {
                return stalling;
            }
        };
        RoceEndpoint.Builder builder =
                RoceEndpoint.builder(transport).device(port).callbacks(loop).journal(Path.of("unused"));
        return JournalFile.simulating(disk, builder::open);
    }

    private Connection connect(Endpoint board) {
        return loop.join(board.connect(PEER));
    }

    private void endStall() {
        writesUntilStall = Integer.MAX_VALUE;
        stalledWrites.forEach(loop::execute);
        loop.runFor(Duration.ofSeconds(1));
    }

    @Test
    void aFullDiskRefusesNewConnectionsAndKeepsTheOldUntilThereIsRoomAgain() {
        Endpoint board = open(device);
        connect(board);
        Connection leaving = connect(board);
        disk.full = true;

        assertThatThrownBy(() -> connect(board)).hasMessageContaining("cannot write the journal disk: no space");
        assertThat(loop.join(leaving.disconnect()).reason()).isEqualTo(EndReason.DISCONNECTED);
        assertThat(device.calls).doesNotContain("prepare 4", "stop 4");
        disk.full = false;
        connect(board);

        assertThat(board.connections()).hasSize(2);
        assertThat(board.counters().get("journal.failed-writes")).isPositive();
    }

    @Test
    void aRestartOnAFullDiskAdoptsAllTheSame() {
        Endpoint first = open(QueuePairPort.none());
        connect(first);
        first.detach();
        disk.full = true;

        Endpoint second = open(QueuePairPort.none());

        assertThat(second.connections()).hasSize(1);
        assertThat(second.counters()).containsEntry("journal.failed-writes", 1L);
        disk.full = false;
        connect(second);
        second.detach();
        assertThat(open(QueuePairPort.none()).connections()).hasSize(2);
    }

    @Test
    void withNothingToAdoptAFullDiskStopsTheStart() {
        disk.full = true;

        assertThatThrownBy(() -> open(device))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessage("cannot write the journal disk: no space");
    }

    @Test
    void theJournalCatchesUpOnceThereIsRoomThoughNothingChanges() {
        Endpoint killed = open(QueuePairPort.none());
        Connection leaving = connect(killed);
        disk.full = true;
        loop.join(leaving.disconnect());
        loop.runFor(Duration.ofMinutes(1));

        disk.full = false;
        loop.runFor(Duration.ofSeconds(5));
        cable.close();

        assertThat(open(QueuePairPort.none()).connections()).isEmpty();
    }

    @Test
    void anAttemptEndsOnTimeThoughTheDiskStallsAndNeverReachesTheDevice() {
        Endpoint board = open(device);
        writesUntilStall = 0;

        assertThatThrownBy(() -> loop.join(board.connect(PEER, IMPATIENT))).hasMessageContaining("timed out");

        assertThat(loop.nanoTime()).isEqualTo(500_000_000);
        endStall();
        assertThat(device.calls).containsExactly("free 2");
    }

    @Test
    void aWriteThatEndsAfterTheEndpointHasClosedEnablesNoQueuePair() {
        Endpoint board = open(device);
        writesUntilStall = 0;
        CompletableFuture<Connection> attempt = board.connect(PEER);
        loop.runFor(Duration.ofSeconds(1));

        board.close();
        endStall();

        assertThat(attempt).isCompletedExceptionally();
        assertThat(device.calls).containsExactly("free 2", "close");
    }

    @Test
    void theTimeLimitSparesAConnectionThatIsEstablishedAndOnlyWaitsForTheDisk() {
        Endpoint board = open(device);
        writesUntilStall = 1;

        Connection made = loop.join(board.connect(PEER, IMPATIENT));

        assertThat(made.isEstablished()).isTrue();
    }

    @Test
    void afterHalfAMinuteOfStallNewConnectionsFailAtOnceUntilItEnds() {
        Endpoint board = open(device);
        writesUntilStall = 0;
        CompletableFuture<Connection> patient = board.connect(PEER);
        loop.runFor(Duration.ofSeconds(31));

        assertThatThrownBy(() -> connect(board)).hasMessageContaining("the journal disk has taken over 30 s");

        endStall();
        assertThat(patient).isCompleted();
        assertThat(connect(board).isEstablished()).isTrue();
    }

    /** Only the journal uses its workers. */
    private final class StallingLoop implements Loop {
        @Override
        public Executor workers() {
            return write -> {
                if (writesUntilStall-- > 0) {
                    loop.execute(write);
                } else {
                    stalledWrites.add(write);
                }
            };
        }

        @Override
        public long nanoTime() {
            return loop.nanoTime();
        }

        @Override
        public Timer schedule(Duration delay, Runnable task) {
            return loop.schedule(delay, task);
        }

        @Override
        public void execute(Runnable task) {
            loop.execute(task);
        }

        @Override
        public boolean inLoop() {
            return true;
        }

        @Override
        public void await(CompletableFuture<?> future) {
            loop.await(future);
        }

        @Override
        public void close() {}
    }

    private static final class Disk implements Store {
        private final ByteArrayOutputStream content = new ByteArrayOutputStream();
        boolean full;

        @Override
        public String name() {
            return "disk";
        }

        @Override
        public InputStream read() {
            return new ByteArrayInputStream(content.toByteArray());
        }

        @Override
        public void append(byte[] bytes) throws IOException {
            if (full) {
                throw new IOException("no space");
            }
            content.writeBytes(bytes);
        }

        @Override
        public void replace(byte[] bytes) throws IOException {
            if (!full) {
                content.reset();
            }
            append(bytes);
        }

        @Override
        public void close() {}
    }
}

package io.rocecm.testkit.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.frame.Frame;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void noInvariantBreaksUnderEveryKindOfFault() {
        Simulation.Report report = Simulation.run(1, 10_000);

        assertThat(report.connections()).isGreaterThanOrEqualTo(10_000);
        assertThat(report.counts())
                .containsKeys("client.established", "client.unreachable", "ended.stale", "fault.no-free-queue-pair")
                .containsKeys("cm.dropped.half-open-limit", "adopted", "fault.torn-write", "ended.unreachable")
                .containsKeys(Stream.of(Fault.values())
                        .map(fault ->
                                "fault." + fault.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                        .toArray(String[]::new));
    }

    @Test
    void aSeedRepeatsItsRun() {
        assertThat(Simulation.run(7, 1)).isEqualTo(Simulation.run(7, 1)).isNotEqualTo(Simulation.run(8, 1));
    }

    @Test
    void catchesEndsThatDisagree() {
        assertCaught("disagree", new Sabotage() {
            @Override
            public Frame frame(Frame sent) {
                Mad mad = sent.mad().toOptional().orElse(null);
                return mad != null && mad.message() instanceof Rep rep
                        ? sent.toBuilder()
                                .mad(Mad.of(
                                        mad.header(),
                                        rep.toBuilder()
                                                .startingPsn(rep.startingPsn() ^ 1)
                                                .build()))
                                .build()
                        : sent;
            }
        });
    }

    @Test
    void catchesADriverThatSwapsThePsns() {
        assertCaught("hold SEND_PSN", driver(real -> new Relay(real) {
            @Override
            public CompletionStage<Void> prepare(QueuePair is, Route route) {
                return super.prepare(
                        new QueuePair(
                                is.localQpn(),
                                is.remoteQpn(),
                                is.receivePsn(),
                                is.sendPsn(),
                                is.mtu(),
                                is.maxReadsOut(),
                                is.maxReadsIn(),
                                is.retryCount(),
                                is.rnrRetryCount(),
                                is.ackTimeoutExponent(),
                                is.trafficClass()),
                        route);
            }
        }));
    }

    @Test
    void catchesAQueuePairThatStaysEnabled() {
        assertCaught("is enabled, but", driver(real -> new Relay(real) {
            @Override
            public CompletionStage<Void> stop() {
                return CompletableFuture.completedStage(null);
            }
        }));
    }

    @Test
    void catchesALeakedQueuePair() {
        assertCaught("without faults, connect gave", driver(real -> new Relay(real) {
            @Override
            public void free() {}
        }));
    }

    @Test
    void catchesAQueuePairWithTwoOwners() {
        assertCaught("two owners", driver(real -> {
            real.free();
            return new Relay(real);
        }));
    }

    @Test
    void catchesWhatTheEndpointOnlyLogs() {
        assertCaught("the endpoint logged", driver(real -> new Relay(real) {
            @Override
            public void free() {
                throw new IllegalStateException("planted");
            }
        }));
    }

    @Test
    void aFloodOfPlannedFailuresHidesNoUnplannedOne() {
        assertCaught("planted", driver(real -> new Relay(real) {
            @Override
            public void free() {
                for (int i = 0; i < 100; i++) {
                    Callbacks.report("planned", new InjectedFailure());
                }
                throw new IllegalStateException("planted");
            }
        }));
    }

    @Test
    void catchesAJournalThatLosesWrites() {
        assertThatThrownBy(() -> Simulation.run(5, 5000, new Sabotage() {
                    @Override
                    public int journalBytes(int appended) {
                        return 0;
                    }

                    @Override
                    public boolean allowsJournals() {
                        return true;
                    }
                }))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("queue pairs are still enabled");
    }

    private static void assertCaught(String words, Sabotage sabotage) {
        assertThatThrownBy(() -> Simulation.run(5, 1000, sabotage))
                .isInstanceOf(AssertionError.class)
                .hasMessageStartingWith("seed ")
                .hasMessageContaining(words);
    }

    private static Sabotage driver(UnaryOperator<QueuePairPort.Reservation> defect) {
        return new Sabotage() {
            @Override
            public QueuePairPort driver(QueuePairPort real) {
                return new QueuePairPort() {
                    @Override
                    public void attach(Scheduler scheduler) {
                        real.attach(scheduler);
                    }

                    @Override
                    public Limits limits() {
                        return real.limits();
                    }

                    @Override
                    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
                        return real.reserve(options, events).map(defect);
                    }

                    @Override
                    public void close() {
                        real.close();
                    }
                };
            }
        };
    }

    private static class Relay implements QueuePairPort.Reservation {
        private final QueuePairPort.Reservation real;

        Relay(QueuePairPort.Reservation real) {
            this.real = real;
        }

        @Override
        public int qpn() {
            return real.qpn();
        }

        @Override
        public CompletionStage<Void> prepare(QueuePair queuePair, Route route) {
            return real.prepare(queuePair, route);
        }

        @Override
        public CompletionStage<Void> stop() {
            return real.stop();
        }

        @Override
        public void free() {
            real.free();
        }
    }
}

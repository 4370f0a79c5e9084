package io.rocecm.tools.testkit;

import io.rocecm.testkit.conform.PeerFinding;
import io.rocecm.testkit.conform.Result;
import io.rocecm.testkit.conform.Scenario;
import io.rocecm.testkit.conform.Verdict;
import java.util.List;
import java.util.Optional;

/**
 * All that came of one {@code rocecm conform}.
 *
 * @param findings the distinct faults, worst first
 * @param notRun the scenarios that were left when the run was aborted, which count as skipped
 * @param abort why it was
 */
record ConformRun(List<Result> results, List<PeerFinding> findings, List<Scenario> notRun, Optional<String> abort) {
    long count(Verdict verdict) {
        return results.stream().filter(result -> result.verdict() == verdict).count()
                + (verdict == Verdict.SKIPPED ? notRun.size() : 0);
    }
}

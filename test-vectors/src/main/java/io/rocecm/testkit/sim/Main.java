package io.rocecm.testkit.sim;

/** Starts a long simulation from a shell. */
final class Main {
    private Main() {}

    public static void main(String[] args) {
        if (!String.join(" ", args).matches("-?[0-9]{1,18} [1-9][0-9]{0,17}")) {
            System.err.println("give a seed and a number of connections, such as: 1 1000000");
            System.exit(2);
        }
        Simulation.Report report = Simulation.run(Long.parseLong(args[0]), Long.parseLong(args[1]));
        report.counts().forEach((name, count) -> System.out.println(name + " " + count));
        System.out.println(
                report.connections() + " connections in " + report.episodes() + " episodes broke no invariant");
    }
}

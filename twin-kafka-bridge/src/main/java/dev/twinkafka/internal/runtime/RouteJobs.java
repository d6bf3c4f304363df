package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.runtime.replay.LetterKeeper;
import dev.twinkafka.internal.sync.AclSyncJob;
import dev.twinkafka.internal.sync.GroupSyncJob;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.internal.sync.LagWatch;
import dev.twinkafka.internal.sync.MirrorMakerJob;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.sync.SplitGroupsJob;
import dev.twinkafka.internal.sync.TopicSync;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** One route's background jobs, of which it has one of each class at most. Any thread may use it. */
final class RouteJobs {

    /** The jobs that workers need until they have stopped. */
    private static final List<Class<? extends Job>> WATCHING = List.of(SourceWatch.class, TopicSync.class);

    private static final List<Class<? extends Job>> REPORTING = List.of(
            LagWatch.class,
            GroupSyncJob.class,
            SplitGroupsJob.class,
            AclSyncJob.class,
            MirrorMakerJob.class,
            LetterKeeper.class,
            RouteMonitor.class);

    private final String name;
    private final JobScheduler scheduler;
    private final Map<Class<? extends Job>, JobScheduler.Scheduled> jobs = new ConcurrentHashMap<>();

    RouteJobs(String name, JobScheduler scheduler) {
        this.name = name;
        this.scheduler = scheduler;
    }

    void schedule(Job job) {
        // While the entry is made, a job that asks for this one waits.
        jobs.compute(job.getClass(), (type, earlier) -> scheduler.schedule(name + " " + type.getSimpleName(), job));
    }

    void runSoon(Class<? extends Job> type) {
        jobs.computeIfPresent(type, (key, job) -> {
            job.runSoon();
            return job;
        });
    }

    /** The jobs' problems around those of the workers, so that a cause comes before what follows from it. */
    Stream<Problem> problemsAround(Stream<Problem> ofWorkers) {
        return Stream.of(
                        scheduled(WATCHING).flatMap(JobScheduler.Scheduled::problems),
                        ofWorkers,
                        scheduled(REPORTING).flatMap(JobScheduler.Scheduled::problems))
                .flatMap(Function.identity());
    }

    /** Stops those that workers can do without. */
    void stopReporting() {
        scheduled(REPORTING).forEach(JobScheduler.Scheduled::stop);
    }

    void stopAll() {
        jobs.values().forEach(JobScheduler.Scheduled::stop);
    }

    private Stream<JobScheduler.Scheduled> scheduled(List<Class<? extends Job>> types) {
        return types.stream().map(jobs::get).filter(Objects::nonNull);
    }
}

package dev.tailrace.connector.kafka;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.tailrace.connector.kafka.ProgressMarkers.Marker;
import dev.tailrace.connector.kafka.TopicRegister.Note;
import dev.tailrace.connector.owner.Claim;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.ProblemException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.RecordMetadata;

/** One writer's markers. At its start, at each commit and while it is idle, it stops unless the topics are where it left them. */
final class WriterProgress {
    private static final Duration BETWEEN_IDLE_CHECKS = Duration.ofSeconds(5);

    private final ProgressMarkers markers;
    private final TopicRegister register;
    private final KafkaAdmin admin;
    private final Claim claim;
    private final boolean shared;
    private final Stopwatch sinceCheck = Stopwatch.createStarted();
    private Marker last;

    /**
     * @param prefix of the sink's transactional ids, which ends in its ordinal and a dash
     * @param restored empty if the job has no state; an empty list if only this writer has none
     */
    WriterProgress(
            ProgressMarkers markers,
            OwnedSink.HeldTopic topic,
            String prefix,
            int writer,
            Optional<List<Marker>> restored) {
        this.markers = markers;
        this.register = topic.register();
        this.admin = register.admin();
        this.claim = topic.fence().orElseThrow().claim();
        this.shared = !claim.exclusive() || Claim.in(register.read()).size() > 1;
        Marker now = look("", 0);
        Map<String, Note> notes = new LinkedHashMap<>(
                Maps.filterValues(register.notes(), note -> note.topicId().equals(now.topicId())));
        Map<String, Note> ours = Maps.filterValues(notes, note -> note.claim().equals(claim.id()));
        List<Marker> saved = restored.orElse(List.of());
        // A new host changes the prefix. The group stays, or older states would pass for the newest.
        String place = prefix.substring(prefix.lastIndexOf('-', prefix.length() - 2)) + writer;
        String group = Stream.concat(
                        saved.stream().map(Marker::group).filter(name -> name.endsWith("-" + writer)),
                        ours.keySet().stream().filter(name -> name.endsWith(place)))
                .findFirst()
                .orElse(prefix + writer);
        long committed = markers.committed(group, now.topicId(), notes, admin);
        String newest = notes.isEmpty() ? group : Iterables.getLast(notes.keySet());
        boolean lastWrittenByAnother = !shared && !group.equals(newest) && !ours.containsKey(newest);
        if (restored.isEmpty()) {
            refuseIfPublished(committed > 0 || ours.values().stream().anyMatch(note -> note.number() > 0));
        } else if (!markers.isBeingRepaired()) {
            saved.forEach(marker -> checkSaved(marker, now, notes, lastWrittenByAnother));
        }
        Note note = new Note(claim.id(), now.topicId(), committed);
        if (lastWrittenByAnother || (committed > 0 && !note.equals(notes.get(group)))) {
            register.send(register.noting(group, note));
        }
        long number = saved.stream()
                .filter(marker -> marker.group().equals(group))
                .mapToLong(Marker::number)
                .reduce(committed, Math::max);
        last = new Marker(group, number, now.topicId(), now.ends());
    }

    Marker last() {
        return last;
    }

    /** Numbers a transaction of so many messages, which have all been sent. A failure here still aborts it. */
    void advance(long messages) {
        Marker next = look(last.group(), last.number() + 1);
        checkNothingLost(last, next);
        if (next.ends().sum() < last.ends().sum() + messages) {
            throw ErrorCode.KAFKA_UNREACHABLE.failure(
                    "the topic %s has lost messages that were not committed yet".formatted(markers.topic()),
                    "look at the brokers' logs");
        }
        last = next;
    }

    /** Puts the newest marker into its transaction. */
    @SuppressWarnings("unchecked")
    void mark(KafkaCommittable transaction) throws InterruptedException {
        FlinkKafkaInternalProducer<byte[], byte[]> producer = (FlinkKafkaInternalProducer<byte[], byte[]>)
                transaction.getProducer().orElseThrow();
        Future<RecordMetadata> noted =
                producer.send(register.noting(last.group(), new Note(claim.id(), last.topicId(), last.number())));
        // Sending has made it forget that it is prepared.
        producer.precommitTransaction();
        producer.sendOffsetsToTransaction(
                Map.of(markers.partition(), new OffsetAndMetadata(last.number())),
                new ConsumerGroupMetadata(last.group()));
        try {
            noted.get();
        } catch (ExecutionException e) {
            throw KafkaErrors.toException(e);
        }
    }

    /** Brokers that are away hold up no pipeline that has nothing to send. */
    void checkWhileIdle() {
        if (sinceCheck.elapsed().compareTo(BETWEEN_IDLE_CHECKS) < 0) {
            return;
        }
        try {
            checkNothingLost(last, look(last.group(), last.number()));
        } catch (ProblemException e) {
            if (!e.gravest().code().isTransient()) {
                throw e;
            }
        } finally {
            sinceCheck.reset().start();
        }
    }

    private Marker look(String group, long number) {
        List<TopicDescription> topics = markers.topics().stream()
                .map(topic -> admin.find(topic)
                        // The next start creates it, and then tells what was lost.
                        .orElseThrow(() -> ErrorCode.TOPIC_MISSING.failure(
                                "the topic %s is gone".formatted(topic), "leave it in place")))
                .toList();
        sinceCheck.reset().start();
        return new Marker(group, number, topics.get(0).topicId().toString(), TopicEnds.of(admin, topics));
    }

    private void refuseIfPublished(boolean published) {
        if (published && !isRepairable()) {
            throw ErrorCode.TOPIC_AHEAD.failure(
                    "the topic %s holds messages that this pipeline published before it lost its state, and going on could publish them twice"
                            .formatted(markers.topic()),
                    "put the state directory back, or delete the topic, or publish behind them under another TAILRACE_NAME, with TAILRACE_TAKE_OVER="
                            + claim.id());
        }
    }

    private void checkSaved(Marker saved, Marker now, Map<String, Note> notes, boolean lastWrittenByAnother) {
        checkNothingLost(saved, now);
        if (lastWrittenByAnother) {
            throw ErrorCode.TOPIC_AHEAD.failure(
                    "another pipeline has written the topic %s since the saved state".formatted(markers.topic()),
                    fix());
        }
        if (markers.committed(saved.group(), now.topicId(), notes, admin) > saved.number()) {
            throw ErrorCode.TOPIC_AHEAD.failure(
                    "the topic %s holds messages from after the saved state, and going on would publish them twice"
                            .formatted(markers.topic()),
                    "start from the newest state, or " + fix());
        }
    }

    private void checkNothingLost(Marker then, Marker now) {
        if (!then.topicId().equals(now.topicId())) {
            throw ErrorCode.TOPIC_BEHIND.loss(
                    "the topic %s was deleted, with what had been published to it".formatted(markers.topic()),
                    isRepairable());
        }
        now.ends().lostSince(then.ends(), admin).ifPresent(partition -> {
            throw ErrorCode.TOPIC_BEHIND.loss(
                    "partition %d of the topic %s no longer holds all that was published to it, as when a broker loses its disk"
                            .formatted(partition.partition(), partition.topic()),
                    isRepairable());
        });
    }

    /** A repair would delete the other writers' rows. */
    private boolean isRepairable() {
        return markers.repairable() && !shared;
    }

    private String fix() {
        return isRepairable() ? Fixes.REPAIR : Fixes.START_AGAIN;
    }
}

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.util.CharTokenizer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.MMapDirectory;

/** Runs Lucene for bench/text/run.py, whose README gives the protocol. */
public final class Driver {
  private static final String FIELD = "text";

  /** The number of rows counted or ranked, and the best score. */
  private record Answer(int found, float best) {}

  public static void main(String[] arguments) throws IOException {
    var out = new PrintStream(new BufferedOutputStream(System.out));
    var passages = Files.readAllLines(Path.of(arguments[0]));
    var directory = new MMapDirectory(Path.of(arguments[2]));
    long start = System.nanoTime();
    build(passages, directory);
    double seconds = (System.nanoTime() - start) / 1e9;
    long bytes = 0;
    for (String file : directory.listAll()) {
      bytes += directory.fileLength(file);
    }
    out.println("index " + seconds + " " + bytes);
    passages.clear();
    System.gc();

    var searcher = new IndexSearcher(DirectoryReader.open(directory));
    searcher.setQueryCache(null);
    var queries = Files.readAllLines(Path.of(arguments[1]));
    start = System.nanoTime();
    do {
      for (int number = 0; number < queries.size(); number++) {
        String[] words = queries.get(number).split(" ");
        long began = System.nanoTime();
        Answer answer = run(searcher, words[0], Arrays.copyOfRange(words, 1, words.length));
        long elapsed = System.nanoTime() - began;
        out.println("query " + number + " " + elapsed + " " + answer.found + " " + answer.best);
      }
    } while (System.nanoTime() - start < Double.parseDouble(arguments[3]) * 1e9);
    out.flush();
  }

  private static void build(List<String> passages, MMapDirectory directory) throws IOException {
    var analyzer =
        new Analyzer() {
          @Override
          protected TokenStreamComponents createComponents(String field) {
            var source = CharTokenizer.fromTokenCharPredicate(Character::isLetterOrDigit);
            return new TokenStreamComponents(source, new LowerCaseFilter(source));
          }
        };
    var config = new IndexWriterConfig(analyzer).setRAMBufferSizeMB(1024).setUseCompoundFile(false);
    try (var writer = new IndexWriter(directory, config)) {
      var field = new TextField(FIELD, "", Field.Store.NO);
      var document = List.of(field);
      for (String passage : passages) {
        field.setStringValue(passage);
        writer.addDocument(document);
      }
      writer.forceMerge(1);
    }
  }

  private static Answer run(IndexSearcher searcher, String task, String[] words)
      throws IOException {
    Query query;
    if (task.startsWith("phrase")) {
      query = new PhraseQuery(FIELD, words);
    } else {
      var occur = task.startsWith("all") ? BooleanClause.Occur.MUST : BooleanClause.Occur.SHOULD;
      var builder = new BooleanQuery.Builder();
      for (String word : words) {
        builder.add(new TermQuery(new Term(FIELD, word)), occur);
      }
      query = builder.build();
    }
    if (task.endsWith("count")) {
      return new Answer(searcher.count(query), 0);
    }
    // A threshold of 10 lets Lucene skip from the start; by default it first counts 1,000 hits.
    ScoreDoc[] hits = searcher.search(query, new TopScoreDocCollectorManager(10, 10)).scoreDocs;
    return new Answer(hits.length, hits.length == 0 ? 0 : hits[0].score);
  }
}

//! Runs tantivy for bench/text/run.py, whose README gives the protocol.

use std::time::{Duration, Instant};
use std::{env, error::Error, fs, hint::black_box};

use tantivy::collector::{Count, TopDocs};
use tantivy::indexer::NoMergePolicy;
use tantivy::query::{BooleanQuery, Occur, PhraseQuery, Query, TermQuery};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{LowerCaser, SimpleTokenizer, TextAnalyzer};
use tantivy::{Index, IndexWriter, Searcher, Term, doc};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = env::args().collect();
    let [_, passages, queries, folder, seconds] = &arguments[..] else {
        return Err("usage: tantivy-driver PASSAGES QUERIES FOLDER SECONDS".into());
    };
    let passages = fs::read_to_string(passages)?;
    let start = Instant::now();
    let (index, field) = build(&passages, folder)?;
    let elapsed = start.elapsed().as_secs_f64();
    let searcher = index.reader()?.searcher();
    if searcher.segment_readers().len() != 1 {
        return Err("the passages did not fit one segment".into());
    }
    println!("index {elapsed} {}", searcher.space_usage()?.total().get_bytes());

    let queries = fs::read_to_string(queries)?;
    let queries: Vec<Vec<&str>> = queries.lines().map(|line| line.split(' ').collect()).collect();
    let start = Instant::now();
    loop {
        for (number, words) in queries.iter().enumerate() {
            let began = Instant::now();
            let (found, best) = black_box(run(&searcher, field, words[0], &words[1..])?);
            println!("query {number} {} {found} {best}", began.elapsed().as_nanos());
        }
        if start.elapsed() >= Duration::from_secs_f64(seconds.parse()?) {
            return Ok(());
        }
    }
}

fn build(passages: &str, folder: &str) -> Outcome<(Index, Field)> {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("lower")
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    let field = schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
    let index = Index::create_in_dir(folder, schema.build())?;
    let analyzer = TextAnalyzer::builder(SimpleTokenizer::default()).filter(LowerCaser).build();
    index.tokenizers().register("lower", analyzer);
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 2_000_000_000)?;
    writer.set_merge_policy(Box::new(NoMergePolicy));
    for passage in passages.lines() {
        writer.add_document(doc!(field => passage))?;
    }
    writer.commit()?;
    Ok((index, field))
}

/// Returns the number of rows counted or ranked, and the best score.
fn run(searcher: &Searcher, field: Field, task: &str, words: &[&str]) -> Outcome<(usize, f32)> {
    let terms = words.iter().map(|word| Term::from_field_text(field, word));
    let (kind, action) = task.split_once('-').ok_or("a task is KIND-ACTION")?;
    let query: Box<dyn Query> = if kind == "phrase" {
        Box::new(PhraseQuery::new(terms.collect()))
    } else {
        let occur = if kind == "all" { Occur::Must } else { Occur::Should };
        let clause = |term| -> (Occur, Box<dyn Query>) {
            (occur, Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs)))
        };
        Box::new(BooleanQuery::new(terms.map(clause).collect()))
    };
    if action == "count" {
        return Ok((searcher.search(&query, &Count)?, 0.0));
    }
    let hits = searcher.search(&query, &TopDocs::with_limit(10).order_by_score())?;
    // tantivy keeps the constant factor k1 + 1 that Lucene leaves out.
    Ok((hits.len(), hits.first().map_or(0.0, |hit| hit.0 / 2.2)))
}

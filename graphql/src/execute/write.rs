//! Writes resolved levels as JSON, and carries nulls up as the specification says.

use std::any::Any;

use async_graphql::{
    PathSegment,
    parser::types::{BaseType, Type},
};

use super::{
    patches::Patch,
    response::{FALSE, Response, without_spare_room},
};
use crate::{
    Backend, Code, Error,
    client::Client,
    error::Located,
    limits::Limits,
    plan::{Planned, Selection},
    schema::{
        definition::{Object, Resolver, Value},
        shape::write_json,
    },
};

/// Enough for a usual page, which is then never moved while it is written.
const FIRST_CAPACITY: usize = 16 << 10;

/// The objects of one selection, from all over the response.
pub(crate) struct Level {
    pub objects: Vec<Object>,
    pub columns: Vec<Column>,
}

/// One field's value for each object of a level.
#[derive(Default)]
pub(crate) struct Column {
    pub values: Vec<Value>,
    pub below: Vec<Level>,
}

/// Why a value that may not be null has not been written.
enum Absent {
    /// Its error has been noted.
    Failed,
    Gone,
}

type Written = Result<(), Absent>;

pub(crate) struct Writer<'a, B: Backend> {
    client: &'a Client,
    limits: &'a Limits,
    leaves_holes: bool,
    json: Vec<u8>,
    holes: Vec<usize>,
    flags: Vec<B::Flag>,
    patches: Vec<Patch<B>>,
    /// Their paths are backwards until the end, since they grow from the inside out.
    errors: Vec<Located>,
    long_bytes: usize,
}

/// How much had been written, to go back to.
#[derive(Clone, Copy)]
struct Checkpoint {
    json: usize,
    holes: usize,
    patches: usize,
    errors: usize,
}

impl<'a, B: Backend> Writer<'a, B> {
    pub fn new(client: &'a Client, limits: &'a Limits, leaves_holes: bool) -> Self {
        let json = Vec::with_capacity(FIRST_CAPACITY);
        let (holes, flags, patches, errors, long_bytes) = Default::default();
        Self { client, limits, leaves_holes, json, holes, flags, patches, errors, long_bytes }
    }

    /// `amend` may change the errors before they are written.
    pub fn response(
        mut self,
        root: &Selection<B>,
        level: &Level,
        amend: fn(&mut Located),
    ) -> Response<B> {
        self.json.extend_from_slice(b"{\"data\":");
        let start = self.checkpoint();
        if let Err(absent) = self.object(root, &level.objects[0], &level.columns, 0) {
            self.go_back(start);
            self.json.extend_from_slice(b"null");
            if matches!(absent, Absent::Gone) {
                self.errors.push(Error::new(Code::NotFound, "it has just been deleted").into());
            }
        }
        if !self.errors.is_empty() {
            self.errors.iter_mut().for_each(|error| error.path.reverse());
            self.errors.iter_mut().for_each(amend);
            self.json.extend_from_slice(b",\"errors\":");
            write_json(&self.errors, &mut self.json);
        }
        self.json.push(b'}');
        if self.leaves_holes {
            self.json = without_spare_room(&self.json);
        }
        self.client.spend_long_bytes(self.long_bytes);
        let Self { json, holes, flags, patches, errors, long_bytes, .. } = self;
        Response::new(json, holes, flags, patches, &errors, long_bytes)
    }

    fn object(
        &mut self,
        selection: &Selection<B>,
        object: &Object,
        columns: &[Column],
        index: usize,
    ) -> Written {
        self.json.push(b'{');
        for field in &selection.fields {
            self.json.extend_from_slice(&field.label);
            let start = self.checkpoint();
            let resolved = field.column.and_then(|column| columns.get(column));
            let written =
                match (self.field(field, object, resolved, index), &field.def.options.if_gone) {
                    (Err(Absent::Gone), Some(error)) => self.fail(field, error.clone()),
                    (gone @ Err(Absent::Gone), _) if field.def.options.is_part_of_parent => {
                        return gone;
                    }
                    (written, _) => written,
                };
            let segment = || PathSegment::Field(field.key.to_string());
            self.conclude(written, start, &field.def.output.ty, segment)?;
        }
        self.json.push(b'}');
        Ok(())
    }

    fn field(
        &mut self,
        field: &Planned<B>,
        parent: &Object,
        resolved: Option<&Column>,
        index: usize,
    ) -> Written {
        let ty = &field.def.output.ty;
        if let Some(Column { values, below }) = resolved
            && let Some(value) = values.get(index)
        {
            let start = self.json.len();
            self.value(field, ty, value, below)?;
            if self.leaves_holes && field.def.reload.is_some() {
                let (field, parent) = (field.def.clone(), parent.clone());
                self.patches.push(Patch { span: start..self.json.len(), field, parent });
            }
            return Ok(());
        }
        match &field.def.resolver {
            Resolver::Child(make) => self.value(field, ty, &make(parent), &[]),
            Resolver::Flag(ask) => {
                if self.leaves_holes {
                    self.holes.push(self.json.len());
                    self.flags.push(ask(&**parent));
                }
                self.text(FALSE)
            }
            Resolver::Own => self.leaf(field, &**parent),
            _ => self
                .fail(field, Error::new(Code::InternalServerError, "the field was not resolved")),
        }
    }

    fn value(&mut self, field: &Planned<B>, ty: &Type, value: &Value, below: &[Level]) -> Written {
        match value {
            Value::Null => self.text(b"null"),
            Value::Gone => Err(Absent::Gone),
            Value::Failed(error) => self.fail(field, Error::clone(error)),
            Value::Flag(answer) => self.text(if *answer { b"true" } else { FALSE }),
            Value::Leaf(leaf) => self.leaf(field, &**leaf),
            Value::Object(object) => self.object(&field.below[0], object, &[], 0),
            Value::Variant(name, object) => match variant_of(field, name, object) {
                Some(variant) => self.object(&field.below[variant], object, &[], 0),
                None => {
                    let problem = format!("the resolver gave a {name}, which is no {ty}");
                    self.fail(field, Error::new(Code::InternalServerError, problem))
                }
            },
            Value::Below { variant, index } => {
                let Level { objects, columns } = &below[*variant];
                self.object(&field.below[*variant], &objects[*index], columns, *index)
            }
            Value::List(items) => match &ty.base {
                BaseType::List(item) => self.list(field, item, items, below),
                BaseType::Named(_) => unreachable!("only a list's shape makes a list"),
            },
        }
    }

    fn list(&mut self, field: &Planned<B>, ty: &Type, items: &[Value], below: &[Level]) -> Written {
        self.json.push(b'[');
        let mut index = 0;
        for item in items {
            let before_comma = self.checkpoint();
            self.json.extend((index > 0).then_some(b','));
            let start = self.checkpoint();
            let written = self.value(field, ty, item, below);
            match self.conclude(written, start, ty, || PathSegment::Index(index)) {
                Ok(()) => index += 1,
                Err(Absent::Gone) => self.go_back(before_comma),
                failed => return failed,
            }
        }
        self.text(b"]")
    }

    fn leaf(&mut self, field: &Planned<B>, source: &dyn Any) -> Written {
        if let Some(Err(error)) = field.def.options.check.as_ref().map(|check| check(source)) {
            return self.fail(field, error);
        }
        let start = self.json.len();
        field.def.output.write.iter().for_each(|write| write(source, &mut self.json));
        if field.def.options.is_long && matches!(self.json.get(start), Some(b'"' | b'{' | b'[')) {
            self.long_bytes += self.json.len() - start - "\"\"".len();
            if self.long_bytes > self.client.long_bytes_left(self.limits) {
                let most = self.limits.max_answer_bytes;
                let problem =
                    format!("the answer has more than {most} bytes; ask for smaller pages");
                return self.fail(field, Error::too_complex(problem));
            }
        }
        Ok(())
    }

    /// Ends a field or an item: puts it in the paths of its errors, and makes it null if it is absent.
    fn conclude(
        &mut self,
        written: Written,
        start: Checkpoint,
        ty: &Type,
        segment: impl Fn() -> PathSegment,
    ) -> Written {
        if matches!(written, Err(Absent::Gone)) {
            self.errors.truncate(start.errors);
        }
        self.errors[start.errors..].iter_mut().for_each(|error| error.path.push(segment()));
        if written.is_err() && ty.nullable {
            self.go_back(start);
            return self.text(b"null");
        }
        written
    }

    fn fail(&mut self, field: &Planned<B>, error: Error) -> Written {
        self.errors.push(error.at(field.position));
        Err(Absent::Failed)
    }

    fn text(&mut self, text: &[u8]) -> Written {
        self.json.extend_from_slice(text);
        Ok(())
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            json: self.json.len(),
            holes: self.holes.len(),
            patches: self.patches.len(),
            errors: self.errors.len(),
        }
    }

    fn go_back(&mut self, to: Checkpoint) {
        self.json.truncate(to.json);
        self.holes.truncate(to.holes);
        self.flags.truncate(to.holes);
        self.patches.truncate(to.patches);
    }
}

pub(super) fn variant_of<B: Backend>(
    field: &Planned<B>,
    name: &str,
    object: &Object,
) -> Option<usize> {
    let rust_type = <dyn Any>::type_id(&**object);
    field.below.iter().position(|it| it.type_name == name && it.rust_type == rust_type)
}

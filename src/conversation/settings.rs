//! The thread's model, effort and policy: picking them, and keeping them across a resume.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::note::Kept;
use super::{Access, Conversation, DiskTask, Level, Note, Phase, Policy, Target};
use crate::protocol::{
    CollaborationMode, Done, FolderSkills, ListModels, ListSkills, Mode, ModeSettings, Model, Page, Reply,
    Requirements, Sandbox, SandboxMode, Skill, ThreadSettings, UpdateSettings, WorkspaceWrite,
};

/// A thread's pick as it is stored. Codex forgets a workspace sandbox on a resume, so Quire remembers.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Picked {
    pub access: Access,
    /// The newest turn that Quire saw. A newer one means that the thread went on in another program.
    pub turn: Option<String>,
}

#[derive(Debug)]
pub enum PickEdit {
    Read,
    Set(Picked),
    /// A turn has started with this in force.
    Started {
        turn: String,
        in_force: Access,
    },
}

impl PickEdit {
    /// What to store in place of `stored`, if anything.
    pub fn apply(self, stored: Option<&Picked>) -> Option<Picked> {
        let Picked { access, turn } = match self {
            Self::Read => return None,
            Self::Set(picked) => picked,
            // Less access was chosen in another program, and the old pick must not come back.
            Self::Started { turn, in_force } if stored?.access.is_wider_than(&in_force) => {
                Picked { access: in_force, turn: Some(turn) }
            }
            Self::Started { turn, .. } => Picked { access: stored?.access.clone(), turn: Some(turn) },
        };
        // Ids sort by time, and a turn that is rewound may come back.
        Some(Picked { access, turn: turn.max(stored.and_then(|stored| stored.turn.clone())) })
    }
}

#[derive(Debug, Default)]
pub struct Catalog {
    pub models: Vec<Model>,
    /// The enabled skills, or `None` until Codex has listed them.
    pub skills: Option<Vec<Skill>>,
}

impl Catalog {
    pub fn model(&self, id: &str) -> Option<&Model> {
        self.models.iter().find(|model| model.model == id)
    }

    pub fn skills(&self) -> &[Skill] {
        self.skills.as_deref().unwrap_or_default()
    }
}

#[derive(Default)]
pub(super) struct Picks {
    pub access: Access,
    pub requirements: Requirements,
    /// What was in force when Codex died.
    pub before_restart: Option<ThreadSettings>,
    /// No turn starts while a change is on its way, since it might be refused.
    pub updates_pending: usize,
    models_loading: bool,
    /// The stored pick, held until the models have come.
    recalled: Option<Option<Picked>>,
}

impl Picks {
    pub fn forget_calls(&mut self) {
        (self.updates_pending, self.models_loading, self.recalled) = (0, false, None);
    }
}

#[derive(Clone, Debug)]
pub enum SettingsStep {
    Update { model: Option<String>, access: Option<Access>, announcement: Option<String> },
    Models { first_page: bool },
    Skills,
}

impl Conversation {
    /// The settings of the next turn.
    pub fn settings(&self) -> Option<&ThreadSettings> {
        self.settings.as_ref()
    }

    /// What the next turn may do.
    pub fn access(&self) -> Option<Access> {
        Some(Access::in_force(self.settings.as_ref()?, self.picks.access.passes_edits))
    }

    /// The part of that which the user picked. The rest comes from Codex's configuration.
    pub fn pick(&self) -> &Access {
        &self.picks.access
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The effort that these settings come to, since Codex leaves a model's default unnamed.
    pub fn effort_of<'a>(&'a self, settings: &'a ThreadSettings) -> Option<&'a str> {
        let default = || Some(self.catalog.model(&settings.model)?.default_reasoning_effort.as_str());
        settings.effort.as_deref().or_else(default)
    }

    pub fn model_name<'a>(&'a self, id: &'a str) -> &'a str {
        self.catalog.model(id).map_or(id, |model| &model.display_name)
    }

    /// Whether both Quire's config and Codex's requirements allow this policy.
    pub fn allows(&self, policy: Policy) -> bool {
        self.options.allowed_policies.contains(&policy) && Access::from(policy).meets(&self.picks.requirements)
    }

    /// An effort that the model lacks becomes the model's default.
    pub fn set_model(&mut self, model: &str, effort: Option<&str>) {
        let effort = self.fitting_effort(model, effort.or(self.settings.as_ref().and_then(|s| s.effort.as_deref())));
        let shown = effort.as_deref().or(self.catalog.model(model).map(|m| m.default_reasoning_effort.as_str()));
        let announcement = match shown {
            Some(effort) => format!("Model: {}, {effort} effort", self.model_name(model)),
            None => format!("Model: {model}"),
        };
        self.change(
            UpdateSettings { model: Some(model.to_owned()), effort, ..UpdateSettings::default() },
            &announcement,
        );
    }

    pub fn set_effort(&mut self, effort: &str) {
        let update = UpdateSettings { effort: Some(effort.to_owned()), ..UpdateSettings::default() };
        self.change(update, &format!("Effort: {effort}"));
    }

    pub fn set_policy(&mut self, policy: Policy) {
        if !self.allows(policy) {
            return self.notice(Level::Error, &format!("{} is not allowed on this machine.", policy.label()));
        }
        let announcement = from_next_turn(&format!("Permissions: {}", policy.label()));
        self.update_settings(UpdateSettings::default(), Some(policy.into()), Some(announcement));
    }

    pub fn set_planning(&mut self, planning: bool) {
        let Some(current) = &self.settings else { return };
        let settings = ModeSettings { model: current.model.clone(), reasoning_effort: current.effort.clone() };
        let mode = if planning { Mode::Plan } else { Mode::Default };
        let collaboration_mode = Some(CollaborationMode { mode, settings });
        self.update_settings(UpdateSettings { collaboration_mode, ..UpdateSettings::default() }, None, None);
    }

    /// Makes any other change, and says so once Codex has taken it.
    pub fn change(&mut self, update: UpdateSettings, announcement: &str) {
        self.update_settings(update, None, Some(from_next_turn(announcement)));
    }

    fn update_settings(&mut self, mut update: UpdateSettings, access: Option<Access>, announcement: Option<String>) {
        update.thread_id = self.id();
        if let Some(access) = &access {
            update.approval_policy = access.approval.clone();
            update.approvals_reviewer = access.reviewer;
            update.sandbox_policy = access.sandbox.map(|mode| match mode {
                SandboxMode::ReadOnly => Sandbox::ReadOnly { network_access: false },
                SandboxMode::WorkspaceWrite => Sandbox::WorkspaceWrite(self.workspace_write()),
                SandboxMode::DangerFullAccess => Sandbox::DangerFullAccess,
            });
        }
        self.picks.updates_pending += 1;
        let step = SettingsStep::Update { model: update.model.clone(), access, announcement };
        self.call(update, step);
    }

    /// The user's network and writable roots. A sandbox sent without them would switch the network off.
    pub(super) fn workspace_write(&self) -> WorkspaceWrite {
        let mut sandbox =
            WorkspaceWrite::deserialize(&self.opening.config["sandbox_workspace_write"]).unwrap_or_default();
        sandbox.writable_roots.extend(self.options.extra_folders.iter().cloned());
        sandbox
    }

    fn fitting_effort(&self, model: &str, effort: Option<&str>) -> Option<String> {
        let effort = effort?;
        Some(match self.catalog.model(model) {
            Some(model) if !model.supports(effort) => model.default_reasoning_effort.clone(),
            _ => effort.to_owned(),
        })
    }

    pub(super) fn recalled_pick(&mut self, picked: Option<Picked>) {
        match self.phase {
            Phase::Opening if self.picks.models_loading => self.picks.recalled = Some(picked),
            Phase::Opening => self.apply_first_settings(picked),
            // Another terminal may have picked since. Codex tells of all but Quire's own rule.
            _ => {
                self.picks.access = picked.map(|picked| picked.access).unwrap_or_default();
                let access = self.access();
                let Some(turn) = self.turn.as_mut().filter(|turn| turn.access.is_none()) else { return };
                turn.access.clone_from(&access);
                // Codex tells a client that joins only what the next turn may do.
                if let Some((turn, access)) = turn.id.clone().zip(access) {
                    let note = Note { id: "access".into(), kept: Some(Kept::Access(access)), ..Note::default() };
                    self.disk(DiskTask::SaveNote { turn, note: Box::new(note) });
                }
            }
        }
    }

    fn apply_first_settings(&mut self, picked: Option<Picked>) {
        let Some(current) = self.settings.clone() else { return };
        let before = self.picks.before_restart.clone();
        let mut update = UpdateSettings { cwd: self.opening.forgotten_folder.take(), ..UpdateSettings::default() };
        // Codex announces the move only later, and the first command may depend on the folder.
        self.settings.iter_mut().zip(update.cwd.clone()).for_each(|(settings, cwd)| settings.cwd = cwd);
        let (model, effort) = match &before {
            Some(before) => (Some(before.model.clone()), before.effort.clone()),
            None => (self.options.model.clone(), self.options.effort.clone()),
        };
        if model.is_some() || effort.is_some() {
            let model = model.unwrap_or_else(|| current.model.clone());
            let fitting = self.fitting_effort(&model, effort.as_deref().or(current.effort.as_deref()));
            if let Some((effort, fitting)) = effort.zip(fitting.as_ref()).filter(|(effort, fitting)| effort != *fitting)
            {
                self.notice(Level::Warning, &format!("{model} has no effort “{effort}”, so it uses {fitting}."));
            }
            update.effort = fitting.filter(|effort| Some(effort) != current.effort.as_ref());
            update.model = Some(model).filter(|model| *model != current.model);
        }
        let restored = Access::in_force(&current, false);
        let access = self.first_access(picked, &restored, before.as_ref());
        self.picks.access = access.clone();
        let is_in_force = access.holds_in(&restored);
        // A resume also forgets the network setting of a workspace sandbox.
        let is_whole = self.opening.joined || self.opening.attempt.first_sandbox == access.sandbox;
        let is_stale = access.sandbox == Some(SandboxMode::WorkspaceWrite) && !is_whole;
        if !is_in_force || is_stale || update != UpdateSettings::default() {
            return self.update_settings(update, Some(access).filter(|access| !access.is_empty()), None);
        }
        if !access.is_empty() {
            self.store_pick(access);
        }
        self.settings_are_in_place();
    }

    /// What the thread should be allowed, from the flags, the stored pick and this machine's limits.
    fn first_access(&mut self, picked: Option<Picked>, restored: &Access, before: Option<&ThreadSettings>) -> Access {
        let restarted = before.is_some();
        let is_new = self.options.target == Target::New && !restarted;
        let before = before.map(|before| Access::in_force(before, self.picks.access.passes_edits));
        let standing = match picked {
            // A restart never gives more than was in force, wherever that was chosen.
            _ if restarted => {
                let is_wider = |before: &Access| self.picks.access.clone().over(restored).ceiling() > before.ceiling();
                before.filter(is_wider).unwrap_or_else(|| self.picks.access.clone())
            }
            Some(picked) if self.opening.joined => {
                Some(picked.access).filter(|it| it.holds_in(restored)).unwrap_or_default()
            }
            // What the user chose in another program since may be narrowed, but never widened.
            Some(picked) => {
                // Ids sort by time, and after a rewind the last turn is an older one. A fork has read no turn yet.
                let went_on_elsewhere =
                    self.last_turn.as_ref().is_none_or(|turn| Some(&turn.id) > picked.turn.as_ref());
                if went_on_elsewhere && picked.access.is_wider_than(restored) {
                    Access::default()
                } else {
                    picked.access
                }
            }
            None if is_new && self.opening.unknown_folder => {
                Access { sandbox: Some(SandboxMode::ReadOnly), ..Access::default() }
            }
            None if is_new => self.options.default_policy.map(Access::from).unwrap_or_default(),
            None => Access::default(),
        };
        let access = if restarted { standing } else { self.options.access.clone().over(&standing) };
        let wanted = access.clone().over(restored).ceiling();
        if self.options.allowed_policies.contains(&wanted) {
            return access;
        }
        let narrower = Policy::ALL.into_iter().rev().find(|&policy| policy < wanted && self.allows(policy));
        let instead = narrower.unwrap_or(Policy::ReadOnly);
        if instead != wanted {
            let (wanted, instead) = (wanted.label(), instead.label());
            self.notice(
                Level::Warning,
                &format!("{wanted} is not allowed on this machine, so this thread uses {instead}."),
            );
        }
        instead.into()
    }

    fn store_pick(&mut self, access: Access) {
        self.picks.access = access.clone();
        let turn = self.turn.as_ref().and_then(|turn| turn.id.clone());
        let turn = turn.or_else(|| self.last_turn.as_ref().map(|turn| turn.id.clone()));
        self.disk(DiskTask::Pick { thread: self.id(), edit: PickEdit::Set(Picked { access, turn }) });
    }

    pub(super) fn settings_updated(&mut self, settings: ThreadSettings) {
        let moved = self.cwd() != settings.cwd;
        self.settings = Some(settings);
        if moved {
            self.load_skills();
        }
    }

    pub(super) fn settings_replied(&mut self, step: SettingsStep, reply: Reply) {
        match step {
            SettingsStep::Update { model, access, announcement } => {
                self.picks.updates_pending = self.picks.updates_pending.saturating_sub(1);
                match (reply.decode(), self.phase == Phase::Opening) {
                    (Ok(Done {}), is_opening) => {
                        // Codex announces the new settings only later, and the next command may depend on the model.
                        self.settings.iter_mut().zip(model).for_each(|(settings, model)| settings.model = model);
                        access.into_iter().for_each(|access| self.store_pick(access));
                        announcement.iter().for_each(|announcement| self.notice(Level::Info, announcement));
                        if is_opening {
                            self.settings_are_in_place();
                        }
                    }
                    (Err(error), true) => self.close(&format!("Codex refused this thread's settings: {error}")),
                    (Err(error), false) => {
                        self.notice(Level::Error, &format!("Codex refused the change: {error}"));
                        self.give_back_unsent();
                    }
                }
            }
            SettingsStep::Models { first_page } => {
                let page = reply.decode::<Page<Model>>().unwrap_or(Page { data: Vec::new(), next_cursor: None });
                if first_page {
                    self.catalog.models.clear();
                }
                self.catalog.models.extend(page.data);
                self.picks.models_loading = false;
                if page.next_cursor.is_some() {
                    self.load_models(page.next_cursor);
                } else if let Some(picked) = self.picks.recalled.take() {
                    self.recalled_pick(picked);
                }
            }
            SettingsStep::Skills => {
                let folders = reply.decode::<Page<FolderSkills>>().map(|page| page.data).unwrap_or_default();
                let skills = folders.into_iter().flat_map(|folder| folder.skills);
                self.catalog.skills = Some(skills.filter(|skill| skill.enabled).collect());
            }
        }
    }

    pub(super) fn load_catalog(&mut self) {
        if self.catalog.models.is_empty() {
            self.load_models(None);
        }
        self.load_skills();
    }

    pub(super) fn load_models(&mut self, cursor: Option<String>) {
        self.picks.models_loading = true;
        let step = SettingsStep::Models { first_page: cursor.is_none() };
        self.call(ListModels { cursor, include_hidden: true }, step);
    }

    pub fn load_skills(&mut self) {
        let cwds: Vec<PathBuf> = vec![self.cwd().to_owned()];
        self.call(ListSkills { cwds, force_reload: self.catalog.skills.is_some() }, SettingsStep::Skills);
    }
}

fn from_next_turn(change: &str) -> String {
    format!("{change}, from the next turn, in this thread only.")
}
